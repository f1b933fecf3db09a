// shrink-vs-submit: addWorker reads the worker count and then the maximum. If a worker leaves and
// the maximum is lowered in between, a JDK pool refuses a task though it was never at its maximum.
//
//     java ShrinkVsSubmit.java
//
// Pause: nothing that can be overridden lies between the two reads. So the program runs itself in
// a second JVM under JDI, the debugger interface, with a watchpoint on maximumPoolSize.
// Control: the worker leaves and the maximum is lowered just before the submission.
// Workaround: a refusal is tried again.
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
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

public class ShrinkVsSubmit {
    enum Run { CONTROL, RACE, WORKAROUND }

    /** What another thread does while addWorker is about to read the maximum. Used once. */
    static volatile Runnable meanwhile;

    /** The debugger makes addWorker call this just before it reads maximumPoolSize. */
    static void beforeMaxRead() {
        Runnable other = meanwhile;
        meanwhile = null;
        if (other != null) {
            CompletableFuture.runAsync(other).join();
        }
    }

    static boolean accepts(ThreadPoolExecutor pool) {
        try {
            pool.execute(() -> { });
            return true;
        } catch (RejectedExecutionException refusal) {
            return false;
        }
    }

    static boolean refuses(Run run) throws Exception {
        var pool = new ThreadPoolExecutor(0, 2, 0, SECONDS, new SynchronousQueue<>());
        var release = new CompletableFuture<Void>();
        pool.execute(release::join);

        Runnable shrink = () -> {
            release.complete(null);
            while (pool.getPoolSize() > 0) {
                Thread.yield();
            }
            pool.setMaximumPoolSize(1);
        };
        if (run != Run.CONTROL) {
            meanwhile = shrink;
        } else {
            shrink.run();
        }
        boolean refused = !accepts(pool);
        if (refused && run == Run.WORKAROUND) {
            refused = !accepts(pool);
        }
        if (meanwhile != null) {
            throw new IllegalStateException("the watchpoint on maximumPoolSize was never reached");
        }
        System.out.printf("%s: the pool went from 1 thread of 2 to none of 1, and X was %s%n",
                run, refused ? "refused" : "accepted");
        pool.shutdown();
        return refused;
    }

    /** Runs this class in a second JVM, relays its output and returns its exit status. */
    static int debug() throws Exception {
        // Handing over the compiled classes spares the second JVM from compiling them again.
        Path folder = Files.createTempDirectory("ShrinkVsSubmit");
        folder.toFile().deleteOnExit();
        for (String name : List.of("ShrinkVsSubmit.class", "ShrinkVsSubmit$Run.class")) {
            folder.resolve(name).toFile().deleteOnExit();
            try (var compiled = ShrinkVsSubmit.class.getResourceAsStream(name)) {
                Files.copy(compiled, folder.resolve(name));
            }
        }
        String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");

        var launcher = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = launcher.defaultArguments();
        arguments.get("options").setValue("-cp \"" + classPath + "\"");
        arguments.get("main").setValue("ShrinkVsSubmit debugged");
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
                        var field = loaded.referenceType().fieldByName("maximumPoolSize");
                        var watch = requests.createAccessWatchpointRequest(field);
                        watch.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
                        watch.enable();
                    } else if (event instanceof AccessWatchpointEvent read
                            && read.location().method().name().equals("addWorker")) {
                        var self = (ClassType) vm.classesByName("ShrinkVsSubmit").get(0);
                        var hook = self.methodsByName("beforeMaxRead").get(0);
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
        } else if (refuses(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!refuses(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (refuses(Run.WORKAROUND)) {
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
