// Plays scenarios on the JDK's pool and on Tomcat's, for `pool-stress jvm`.
//
// It reads one request a line, and writes one answer a line, both as JSON:
//
//     {"pool": "jdk" or "tomcat", "races": N, "scenario": SCENARIO}
//     {"seen": [TEXT], "departures": [NAME]}
//
// With no races, `seen` has a snapshot of each rest. Otherwise it has the outcome of each race.
// The first line that it writes gives the versions: {"jdk": TEXT, "tomcat": TEXT}.

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.json.JSONParser;
import org.apache.tomcat.util.threads.TaskQueue;

final class Driver {
    private final Plan plan;
    private final Stage stage = new Stage();
    private final Player player;

    private Driver(Plan plan, boolean isTomcat) {
        this.plan = plan;
        player = new Player(plan, stage, isTomcat);
        stage.awaitRest();
    }

    public static void main(String[] arguments) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        System.out.printf("{\"jdk\": \"%s\", \"tomcat\": \"%s\"}%n",
                System.getProperty("java.version"),
                TaskQueue.class.getPackage().getImplementationVersion());
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            System.out.println(answer(new JSONParser(line).parseObject()));
        }
    }

    private static String answer(Map<?, ?> request) throws InterruptedException {
        var plan = new Plan((Map<?, ?>) request.get("scenario"));
        int races = Plan.number(request, "races");
        List<String> seen = new ArrayList<>();
        Set<String> departures = new TreeSet<>();
        for (int play = 0; play < Math.max(races, 1); play++) {
            var driver = new Driver(plan, request.get("pool").equals("tomcat"));
            seen.addAll(races == 0 ? driver.stepByStep() : List.of(driver.race()));
            departures.addAll(driver.player.departures);
            driver.player.pool.executor().shutdownNow();
            driver.stage.clear();
        }
        return "{\"seen\": " + json(seen) + ", \"departures\": " + json(departures) + "}";
    }

    /** No text here needs an escape, since tasks go by their places and not by their names. */
    private static String json(Collection<String> texts) {
        return texts.stream().map(text -> '"' + text + '"').collect(joining(", ", "[", "]"));
    }

    /** The same rests as in stepwise.cpp. */
    private List<String> stepByStep() {
        List<String> snapshots = new ArrayList<>(List.of(player.snapshot()));
        for (Plan.Step step : plan.setup) {
            setUp(step);
            snapshots.add(player.snapshot());
        }
        toRest(player::releaseHolds);
        snapshots.add(player.snapshot());
        toRest(player.pool.executor()::shutdown);
        snapshots.add(player.snapshot());
        return snapshots;
    }

    /** The same phases as in models/pool/play/director.hpp. */
    private String race() {
        plan.setup.forEach(this::setUp);
        var start = new CountDownLatch(1);
        for (List<Plan.Step> steps : plan.threads) {
            new Actor(stage, () -> runClient(start, steps)).launch();
        }
        stage.awaitRest();
        stage.beginRace();
        start.countDown();
        stage.settle();
        player.releaseHolds();
        stage.settle();
        stage.endRace();
        toRest(player.pool.executor()::shutdown);
        stage.expire();
        return player.outcome();
    }

    private void runClient(CountDownLatch start, List<Plan.Step> steps) {
        try {
            Actor.current().block(() -> start.getCount() == 0, () -> start.await(1, TimeUnit.DAYS));
        } catch (InterruptedException impossible) {
            throw new IllegalStateException(impossible);
        }
        steps.forEach(player::perform);
    }

    private void setUp(Plan.Step step) {
        toRest(() -> player.perform(step));
        if (step.verb().equals("expire")) {
            stage.expire();
        }
    }

    /** Acts on a thread of its own, which may stay blocked. */
    private void toRest(Runnable action) {
        new Actor(stage, action).launch();
        stage.awaitRest();
    }
}
