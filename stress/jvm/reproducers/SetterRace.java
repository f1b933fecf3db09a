// setter-race: setCorePoolSize and setMaximumPoolSize each test the other's value and then write,
// with no lock. Racing calls can leave core above max, and more than max tasks then run at once.
// This runs the JDK's pool, and Tomcat's as well if it is on the class path.
//
//     java -cp /usr/share/java/tomcat10-util.jar SetterRace.java
//
// Pause: nothing that can be overridden lies between the test and the write. So the program runs
// itself in a second JVM under JDI, the debugger interface, with a watchpoint on corePoolSize.
// Control: one call after the other.
// Workaround: the setters are called under one lock.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.ModificationWatchpointEvent;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class SetterRace {
    enum Run { CONTROL, RACE, WORKAROUND }

    static final ReentrantLock SETTERS = new ReentrantLock();

    /** What another thread does while a caller is about to write the core size. Used once. */
    static volatile Thread meanwhile;

    /** The debugger makes each thread call this just before it writes corePoolSize. */
    static void beforeCoreWrite() {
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

    static boolean passesMax(Class<?> type, Run run) throws Exception {
        // The two classes have the same methods but no common type that declares them.
        var pool = (ExecutorService) type
                .getConstructor(
                        int.class, int.class, long.class, TimeUnit.class, BlockingQueue.class)
                .newInstance(1, 10, 60, SECONDS, new LinkedBlockingQueue<Runnable>());
        var started = new Semaphore(0);
        var release = new CompletableFuture<Void>();
        Runnable task = () -> {
            started.release();
            release.join();
        };
        pool.execute(task);
        started.acquire();

        var lowerMax = new Thread(() -> set(pool, "setMaximumPoolSize", 3, run));
        meanwhile = run == Run.CONTROL ? null : lowerMax;
        set(pool, "setCorePoolSize", 5, run);
        if (meanwhile != null) {
            throw new IllegalStateException("the watchpoint on corePoolSize was never reached");
        }
        if (run == Run.CONTROL) {
            lowerMax.start();
        }
        lowerMax.join();

        for (int i = 0; i < 4; i++) {
            pool.execute(task);
        }
        int running = (int) type.getMethod("getPoolSize").invoke(pool);
        started.acquire(running - 1);
        int core = (int) type.getMethod("getCorePoolSize").invoke(pool);
        int max = (int) type.getMethod("getMaximumPoolSize").invoke(pool);
        System.out.printf("%s: core %d, max %2d, %d tasks running at once in %s%n",
                run, core, max, running, type.getName());
        release.complete(null);
        pool.shutdown();
        return core > max;
    }

    static void set(ExecutorService pool, String setter, int size, Run run) {
        var lock = run == Run.WORKAROUND ? SETTERS : new ReentrantLock();
        lock.lock();
        try {
            pool.getClass().getMethod(setter, int.class).invoke(pool, size);
        } catch (ReflectiveOperationException e) {
            // A refusal is the right answer to the later of the two calls.
            if (!(e.getCause() instanceof IllegalArgumentException)) {
                throw new IllegalStateException(e);
            }
        } finally {
            lock.unlock();
        }
    }

    static boolean anyPassesMax(Run run) throws Exception {
        boolean any = passesMax(java.util.concurrent.ThreadPoolExecutor.class, run);
        try {
            var tomcat = Class.forName("org.apache.tomcat.util.threads.ThreadPoolExecutor");
            return any | passesMax(tomcat, run);
        } catch (ClassNotFoundException noTomcat) {
            return any;
        }
    }

    /** Runs this class in a second JVM, relays its output and returns its exit status. */
    static int debug() throws Exception {
        // Handing over the compiled classes spares the second JVM from compiling them again.
        Path folder = Files.createTempDirectory("SetterRace");
        folder.toFile().deleteOnExit();
        for (String name : List.of("SetterRace.class", "SetterRace$Run.class")) {
            folder.resolve(name).toFile().deleteOnExit();
            try (var compiled = SetterRace.class.getResourceAsStream(name)) {
                Files.copy(compiled, folder.resolve(name));
            }
        }
        String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");

        var launcher = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = launcher.defaultArguments();
        arguments.get("options").setValue("-cp \"" + classPath + "\"");
        arguments.get("main").setValue("SetterRace debugged");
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
                        var field = loaded.referenceType().fieldByName("corePoolSize");
                        requests.createModificationWatchpointRequest(field).enable();
                    } else if (event instanceof ModificationWatchpointEvent write) {
                        var self = (ClassType) vm.classesByName("SetterRace").get(0);
                        var hook = self.methodsByName("beforeCoreWrite").get(0);
                        self.invokeMethod(write.thread(), hook, List.of(), 0);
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
        } else if (anyPassesMax(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!anyPassesMax(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (anyPassesMax(Run.WORKAROUND)) {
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
