// A pool's thread. From JDK 21 the pool starts it without calling Thread.start, so nothing can be
// overridden there. Every pool asks for its state just before, once it has admitted the worker.

import java.util.function.BooleanSupplier;

final class WorkerThread extends Actor {
    private final Stage stage;
    private final BooleanSupplier mustFail;
    private volatile boolean isAdmitted;
    private volatile boolean isUsedUp;

    WorkerThread(Stage stage, Runnable body, BooleanSupplier mustFail) {
        super(stage, body);
        this.stage = stage;
        this.mustFail = mustFail;
    }

    /** A thread starts only once, so after a start here the pool's throws, as a refusal would. */
    @Override
    public State getState() {
        if (isAdmitted) {
            return super.getState();
        }
        isAdmitted = true;
        if (mustFail.getAsBoolean()) {
            isUsedUp = true;
            start();
        } else {
            stage.enter(this);
        }
        return State.NEW;
    }

    @Override
    public void run() {
        if (!isUsedUp) {
            super.run();
        }
    }
}
