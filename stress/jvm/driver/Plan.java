// A scenario as upstream.cpp writes it, with steps and tasks numbered as in scenario::Plan.

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

final class Plan {
    record Step(String verb, String name, int number, int index) {
        boolean givesTask() {
            return verb.equals("execute") || verb.equals("submit");
        }
    }

    final int core;
    final int max;
    final int capacity;
    final boolean byPriority;
    final boolean coreTimeout;
    final String rejection;

    final List<Step> steps = new ArrayList<>();
    final List<Step> setup;
    final List<List<Step>> threads = new ArrayList<>();
    final Map<String, List<Step>> tasks = new LinkedHashMap<>();

    Plan(Map<?, ?> scenario) {
        var pool = (Map<?, ?>) scenario.get("pool");
        core = number(pool, "core");
        max = number(pool, "max");
        capacity = pool.get("queue") == null ? Integer.MAX_VALUE : number(pool, "queue");
        byPriority = pool.get("order").equals("priority");
        coreTimeout = (Boolean) pool.get("core_timeout");
        rejection = (String) pool.get("rejection");

        setup = read(scenario.get("setup"));
        for (Object thread : (List<?>) scenario.get("threads")) {
            threads.add(read(((Map<?, ?>) thread).get("steps")));
        }
        for (Object entry : (List<?>) scenario.get("tasks")) {
            var task = (Map<?, ?>) entry;
            tasks.put((String) task.get("name"), read(task.get("steps")));
        }
    }

    static int number(Map<?, ?> object, String key) {
        return ((Number) object.get(key)).intValue();
    }

    private List<Step> read(Object list) {
        var read = new ArrayList<Step>();
        for (Object entry : (List<?>) list) {
            var fields = (Map<?, ?>) entry;
            var step = new Step((String) fields.get("verb"), (String) fields.get("name"),
                    number(fields, "number"), steps.size());
            steps.add(step);
            read.add(step);
        }
        return read;
    }
}
