// two-core-raises: setCorePoolSize writes the core size and then reads the worker count. If another
// call raises core further in between, the first takes that call's new workers for a surplus and
// starts none of its own. A task then waits although the JDK's pool is below its core size.
//
//     java TwoCoreRaises.java
//
// Pause: nothing that can be overridden lies between the write and the read. So the program runs
// itself in a second JVM under JDI, the debugger interface, with a watchpoint on ctl.
// Control: one call after the other.
// Workaround: the setters are called under one lock.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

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
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class TwoCoreRaises {
    enum Run { CONTROL, RACE, WORKAROUND }

    static final ReentrantLock SETTERS = new ReentrantLock();

    /** What another thread does while a setter is about to read the count. Used once. */
    static volatile Thread meanwhile;

    /** The debugger makes setCorePoolSize call this just before it reads ctl. */
    static void beforeCountRead() {
        Thread other = meanwhile;
        meanwhile = null;
        if (other != null) {
            other.start();
            // It parks if the setters are locked, by the pool or by its callers.
            while (other.isAlive() && LockSupport.getBlocker(other) == null) {
                Thread.yield();
            }
        }
    }

    static void raise(ThreadPoolExecutor pool, int size, Run run) {
        var lock = run == Run.WORKAROUND ? SETTERS : new ReentrantLock();
        lock.lock();
        try {
            pool.setCorePoolSize(size);
        } finally {
            lock.unlock();
        }
    }

    static boolean stalls(Run run) throws Exception {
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

        var second = new Thread(() -> raise(pool, 4, run));
        meanwhile = run == Run.CONTROL ? null : second;
        raise(pool, 2, run);
        if (meanwhile != null) {
            throw new IllegalStateException("the watchpoint on ctl was never reached");
        }
        if (run == Run.CONTROL) {
            second.start();
        }
        second.join();
        int threads = pool.getPoolSize();
        started.acquire(threads - 1);
        int queued = pool.getQueue().size();
        System.out.printf("%s: core %d, %d busy threads, %d queued%n",
                run, pool.getCorePoolSize(), threads, queued);
        release.complete(null);
        pool.shutdown();
        return queued > 0;
    }

    /** Runs this class in a second JVM, relays its output and returns its exit status. */
    static int debug() throws Exception {
        // Handing over the compiled classes spares the second JVM from compiling them again.
        Path folder = Files.createTempDirectory("TwoCoreRaises");
        folder.toFile().deleteOnExit();
        for (String name : List.of("TwoCoreRaises.class", "TwoCoreRaises$Run.class")) {
            folder.resolve(name).toFile().deleteOnExit();
            try (var compiled = TwoCoreRaises.class.getResourceAsStream(name)) {
                Files.copy(compiled, folder.resolve(name));
            }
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
        } else if (stalls(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!stalls(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (stalls(Run.WORKAROUND)) {
            finish(1, "workaround failed");
        } else {
            finish(0, "reproduced");
        }
    }

    static void finish(int status, String verdict) {
        System.out.println(verdict);
        System.exit(status);
    }
}
