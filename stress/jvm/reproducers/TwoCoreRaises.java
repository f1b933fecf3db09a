// two-core-raises: setCorePoolSize writes the core size and then reads the worker count. If another
// call raises core further in between, the first takes that call's new workers for a surplus and
// starts none of its own. A task then waits although the JDK's pool is below its core size.
//
//     java TwoCoreRaises.java
//
// Pause: nothing that can be overridden lies between the write and the read. So the program runs
// itself in a second JVM under JDI, the debugger interface, with a watchpoint on ctl.
// Control: one call after the other.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static com.sun.jdi.ClassType.INVOKE_SINGLE_THREADED;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.event.AccessWatchpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.request.EventRequest;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;

public class TwoCoreRaises {
    /** What another thread does while a setter is about to read the count. Used once. */
    static volatile Runnable meanwhile;

    /** The debugger makes setCorePoolSize call this just before it reads ctl. */
    static void beforeCountRead() {
        Runnable other = meanwhile;
        meanwhile = null;
        if (other != null) {
            CompletableFuture.runAsync(other).join();
        }
    }

    static boolean stalls(boolean race) throws Exception {
        var pool = new ThreadPoolExecutor(1, 4, 60, SECONDS, new LinkedBlockingQueue<>());
        var started = new Semaphore(0);
        var release = new CompletableFuture<Void>();
        for (int i = 0; i < 4; i++) {
            pool.execute(() -> {
                started.release();
                release.join();
            });
        }
        started.acquire();

        meanwhile = race ? () -> pool.setCorePoolSize(4) : null;
        pool.setCorePoolSize(2);
        if (meanwhile != null) {
            throw new IllegalStateException("the watchpoint on ctl was never reached");
        }
        if (!race) {
            pool.setCorePoolSize(4);
        }
        int threads = pool.getPoolSize();
        started.acquire(threads - 1);
        int queued = pool.getQueue().size();
        System.out.printf("%-8s core %d, %d busy threads, %d queued%n",
                race ? "race:" : "control:", pool.getCorePoolSize(), threads, queued);
        release.complete(null);
        pool.shutdown();
        return queued > 0;
    }

    /** Runs this class in a second JVM, relays its output and returns its exit status. */
    static int debug() throws Exception {
        // Handing over the compiled class spares the second JVM from compiling it again.
        Path folder = Files.createTempDirectory("TwoCoreRaises");
        Path copy = folder.resolve("TwoCoreRaises.class");
        folder.toFile().deleteOnExit();
        copy.toFile().deleteOnExit();
        try (var compiled = TwoCoreRaises.class.getResourceAsStream("TwoCoreRaises.class")) {
            Files.copy(compiled, copy);
        }
        String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");

        var launcher = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = launcher.defaultArguments();
        arguments.get("options").setValue("-cp \"" + classPath + "\"");
        arguments.get("main").setValue("TwoCoreRaises debugged");
        var vm = launcher.launch(arguments);
        Process child = vm.process();
        Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));

        var requests = vm.eventRequestManager();
        var loads = requests.createClassPrepareRequest();
        loads.addClassFilter("*.ThreadPoolExecutor");
        loads.enable();
        try {
            while (true) {
                var events = vm.eventQueue().remove();
                for (var event : events) {
                    if (event instanceof ClassPrepareEvent loaded) {
                        var field = loaded.referenceType().fieldByName("ctl");
                        var watch = requests.createAccessWatchpointRequest(field);
                        watch.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
                        watch.enable();
                    } else if (event instanceof AccessWatchpointEvent read
                            && read.location().method().name().equals("setCorePoolSize")) {
                        var self = (ClassType) vm.classesByName("TwoCoreRaises").get(0);
                        var hook = self.methodsByName("beforeCountRead").get(0);
                        read.request().disable(); // Other threads read the field meanwhile.
                        self.invokeMethod(read.thread(), hook, List.of(), INVOKE_SINGLE_THREADED);
                        read.request().enable();
                    }
                }
                events.resume();
            }
        } catch (VMDisconnectedException ended) {
            child.getErrorStream().transferTo(System.err);
            child.getInputStream().transferTo(System.out);
            return child.waitFor();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (args.length == 0) {
            System.exit(debug());
        } else if (stalls(false)) {
            finish(1, "control failed");
        } else if (stalls(true)) {
            finish(0, "reproduced");
        } else {
            finish(10, "not reproduced on this version");
        }
    }

    static void finish(int status, String verdict) {
        System.out.println(verdict);
        System.exit(status);
    }
}
