// My hat strategy. Write `huddle` and `guess`. Try it: hatgame verify rainbow --strategy Bot.java
// It needs Java 17 or later, and the file may have any name. System.out goes to stderr, so print
// what you like.

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.stream.*;

class Bot {
    /** Runs once for each game, before any hat goes on. Return up to 1 MiB of JSON. */
    static Json huddle(Game game) {
        int[] order = IntStream.range(0, game.colours()).toArray();
        return Json.of(Map.of("order", order));
    }

    /** Runs in each seat. Return one of view.choices(), or View.PASS where the game allows it. */
    static int guess(View view) {
        // Guess the first colour of the agreed order that is not in sight. This wins about half
        // the rounds of rainbow, and there is a strategy that wins them all.
        for (int colour : view.huddle().get("order").asInts()) {
            boolean inSight = Arrays.stream(view.seen()).anyMatch(hat -> hat == colour);
            boolean legal = Arrays.stream(view.choices()).anyMatch(choice -> choice == colour);
            if (legal && !inSight) return colour;
        }
        return view.choices().length > 0 ? view.choices()[0] : View.PASS;
    }

    public static void main(String[] arguments) throws IOException {
        new Protocol().serve();
    }
}

/** The public rules. Seats and colours count from 0. */
record Game(
    int players,
    int colours,
    int[] seatColours, // a seat wears and guesses only colours below its count
    boolean mayPass,
    int askings, // how many times a seat that passes is asked
    Json rules, // every field of the protocol's `game`
    int[][] sees, // in the huddle only: for each seat, the seats whose hats it sees
    int[][] hears, // in the huddle only: the seats whose calls it hears, as they speak
    double seconds // in the huddle only: its time limit
) {}

/**
 * All that a seat knows. Where a game's `numbers` or `choices` are not all whole numbers from 0 up,
 * each hat or guess is given as its place in that list.
 */
record View(
    Game game,
    int seat,
    int[] seen, // the hats that it sees, in seat order
    int[] hats, // one for each seat, UNSEEN where unseen
    List<Heard> heard, // the earlier calls that it hears, oldest first
    Json told, // what it is told in private, in games that tell it something
    int[] choices, // the guesses that it may make now
    int asking, // 1, 2, ... in games that ask again after a pass
    long coin, // 32 random bits that the whole team shares this round
    Json huddle // what `huddle` returned
) {
    static final int PASS = -1, UNSEEN = -1;
}

/** The call may be View.PASS. */
record Heard(int seat, int call) {}

/**
 * Make one of numbers, text, arrays, collections and maps: Json.of(Map.of("groups", groups)).
 * Read it with json.get("groups").get(0).asInts(), and the like. A missing key gives null JSON.
 */
record Json(Object value) {
    Json get(String key) { return of(asMap().get(key)); }
    Json get(int index) { return asList().get(index); }
    boolean isNull() { return value == null; }
    boolean asBoolean() { return as(Boolean.class); }
    int asInt() { return as(Number.class).intValue(); }
    long asLong() { return as(Number.class).longValue(); }
    double asDouble() { return as(Number.class).doubleValue(); }
    String asString() { return as(String.class); }
    int[] asInts() { return asList().stream().mapToInt(Json::asInt).toArray(); }
    int[][] asIntRows() { return asList().stream().map(Json::asInts).toArray(int[][]::new); }
    @SuppressWarnings("unchecked") List<Json> asList() { return as(List.class); }
    @SuppressWarnings("unchecked") Map<String, Json> asMap() { return as(Map.class); }

    // ---- The rest speaks hatgame's protocol, a line of JSON at a time. You need not change it.

    private <T> T as(Class<T> kind) {
        if (kind.isInstance(value)) return kind.cast(value);
        throw new IllegalStateException("this JSON value is no " + kind.getSimpleName());
    }

    static Json of(Object plain) {
        if (plain instanceof Json json) return json;
        if (plain instanceof Number number && Double.isFinite(number.doubleValue())
            || plain == null || plain instanceof Boolean || plain instanceof String) {
            return new Json(plain);
        }
        if (plain instanceof Map<?, ?> map) {
            var fields = new TreeMap<String, Json>();
            map.forEach((key, item) -> fields.put(key.toString(), of(item)));
            return new Json(fields);
        }
        var items = new ArrayList<Json>();
        if (plain instanceof Iterable<?> all) {
            for (Object item : all) items.add(of(item));
        } else if (plain.getClass().isArray()) {
            for (int i = 0; i < java.lang.reflect.Array.getLength(plain); i++) {
                items.add(of(java.lang.reflect.Array.get(plain, i)));
            }
        } else {
            throw new IllegalArgumentException("JSON cannot hold " + plain);
        }
        return new Json(items);
    }

    @Override
    public String toString() {
        if (value instanceof String text) {
            var out = new StringBuilder("\"");
            for (char c : text.toCharArray()) {
                if (c >= ' ' && c != '"' && c != '\\') out.append(c);
                else out.append("\\u").append(HexFormat.of().toHexDigits(c));
            }
            return out.append('"').toString();
        }
        if (value instanceof List) {
            var out = new StringJoiner(",", "[", "]");
            for (Json item : asList()) out.add(item.toString());
            return out.toString();
        }
        if (value instanceof Map) {
            var out = new StringJoiner(",", "{", "}");
            asMap().forEach((key, item) -> out.add(of(key) + ":" + item));
            return out.toString();
        }
        return String.valueOf(value);
    }

    /** Reads what hatgame writes, which is always valid. */
    static class Parser {
        private final String line;
        private int at;

        Parser(String line) { this.line = line; }

        private boolean take(char wanted) {
            while (" \t,:".indexOf(line.charAt(at)) >= 0) at++;
            if (line.charAt(at) != wanted) return false;
            at++;
            return true;
        }

        private String text() {
            var out = new StringBuilder();
            for (char c; (c = line.charAt(at++)) != '"'; out.append(c)) {
                if (c != '\\') continue;
                int control = "bfnrt".indexOf(c = line.charAt(at++));
                if (control >= 0) c = "\b\f\n\r\t".charAt(control);
                else if (c == 'u') c = (char) Integer.parseInt(line, at, at += 4, 16);
            }
            return out.toString();
        }

        Json value() {
            if (take('"')) return new Json(text());
            if (take('[')) {
                var items = new ArrayList<Json>();
                while (!take(']')) items.add(value());
                return new Json(items);
            }
            if (take('{')) {
                var fields = new TreeMap<String, Json>();
                while (!take('}')) fields.put(value().asString(), value());
                return new Json(fields);
            }
            int start = at;
            while (" ,]}".indexOf(line.charAt(at)) < 0) at++;
            String word = line.substring(start, at);
            if (word.equals("null")) return new Json(null);
            if (word.equals("true") || word.equals("false")) return new Json(word.equals("true"));
            try {
                return new Json(Long.valueOf(word));
            } catch (NumberFormatException notWhole) {
                return new Json(Double.valueOf(word));
            }
        }
    }
}

/** The integers that stand for a game's hats or guesses. */
record Codes(List<Json> values, boolean plain) {
    static Codes among(Json listed) {
        List<Json> values = listed.isNull() ? List.of() : listed.asList();
        boolean plain = true;
        for (Json json : values) plain &= json.value() instanceof Long n && n >>> 31 == 0;
        return new Codes(values, plain);
    }

    int of(Json json) { return json.isNull() ? -1 : plain ? json.asInt() : values.indexOf(json); }
    int at(int place) { return plain && !values.isEmpty() ? values.get(place).asInt() : place; }
    Json value(int code) {
        if (code < 0) return Json.of(null);
        return plain || code >= values.size() ? Json.of(code) : values.get(code);
    }
}

class Protocol {
    private static final int NO_CALL = -2;
    private static final List<String> FEATURES = List.of(
        "numbers", "unknowns", "where", "open_ended", "seat_weights", "told",
        "question", "choices", "right_when", "win_when", "repeats", "noise");
    private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    private Json welcome;
    private Game game;
    private Codes worn, guesses;
    private String reason, lastShown;

    void serve() throws IOException {
        System.setOut(System.err);
        send("join", Map.of("batch", 1000, "huddle", true, "features", FEATURES));
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            if (!line.isBlank()) answer(new Json.Parser(line).value());
        }
        System.exit(0); // even if the strategy has left threads running
    }

    private void send(String type, Map<String, Object> fields) {
        var message = new HashMap<>(fields);
        message.put("type", type);
        if (reason != null) message.put("reason", reason);
        out.println(Json.of(message));
        reason = null;
    }

    private void fail(String what, Throwable error) {
        reason = what + " failed: " + error;
        if (!reason.equals(lastShown)) error.printStackTrace();
        lastShown = reason;
    }

    private static Game readGame(Json message) {
        Json rules = message.get("game");
        boolean huddling = message.get("type").asString().equals("huddle");
        return new Game(
            rules.get("players").asInt(), rules.get("colours").asInt(),
            rules.get("seat_colours").asInts(), rules.get("may_pass").asBoolean(),
            rules.get("askings").asInt(), rules,
            huddling ? message.get("sees").asIntRows() : null,
            huddling ? message.get("hears").asIntRows() : null,
            huddling ? message.get("seconds").asDouble() : 0);
    }

    /** A batch has a column of values wherever a single turn has one. */
    private static Json pick(Json json, int round) {
        return round < 0 || json.isNull() ? json : json.get(round);
    }

    private int[] choices(int seat, List<Heard> heard) {
        boolean stated = !game.rules().get("choices").isNull();
        int[] choices = new int[stated ? guesses.values().size() : game.seatColours()[seat]];
        for (int place = 0; place < choices.length; place++) choices[place] = guesses.at(place);
        if (game.rules().get("repeats").isNull()) return choices;
        var made = heard.stream().map(Heard::call).collect(Collectors.toSet());
        return IntStream.of(choices).filter(choice -> !made.contains(choice)).toArray();
    }

    private int decide(Json turn, int round) {
        int[] hats = new int[game.players()], seen = new int[game.players()];
        int wearer = 0, visible = 0;
        for (Json hat : turn.get("hats").asList()) {
            hats[wearer++] = worn.of(pick(hat, round));
            if (!hat.isNull()) seen[visible++] = hats[wearer - 1];
        }
        var heard = new ArrayList<Heard>();
        for (Json pair : turn.get("heard").asList()) {
            int call = guesses.of(pick(pair.get(1), round));
            if (call != NO_CALL) heard.add(new Heard(pair.get(0).asInt(), call));
        }
        int seat = welcome.get("seat").asInt();
        var view = new View(
            game, seat, Arrays.copyOf(seen, visible), hats, heard, pick(turn.get("told"), round),
            choices(seat, heard), turn.get("asking").asInt(),
            pick(turn.get("coin"), round).asLong(), welcome.get("huddle"));
        try {
            int call = Bot.guess(view);
            if (call < View.PASS) throw new IllegalStateException("it returned " + call);
            return call;
        } catch (Throwable error) {
            fail("guess", error);
            return NO_CALL;
        }
    }

    private void answer(Json message) {
        Json id = message.get("id");
        switch (message.get("type").asString()) {
            case "welcome" -> {
                game = readGame(welcome = message);
                worn = Codes.among(game.rules().get("numbers"));
                Json choices = game.rules().get("choices");
                guesses = choices.isNull() ? worn : Codes.among(choices);
            }
            case "huddle" -> {
                try {
                    send("huddle", Map.of("huddle", Json.of(Bot.huddle(readGame(message)))));
                } catch (Throwable error) {
                    fail("huddle", error);
                    send("forfeit", Map.of());
                }
            }
            case "turn" -> {
                int call = decide(message, -1);
                if (call == NO_CALL) send("forfeit", Map.of("id", id));
                else send("call", Map.of("id", id, "call", guesses.value(call)));
            }
            case "turns" -> {
                // Missing the deadline would forfeit every round, so stop short and keep the rest.
                long stop = System.nanoTime() + (long) (0.9e9 * message.get("seconds").asDouble());
                int[] calls = new int[message.get("coin").asList().size()];
                Arrays.fill(calls, NO_CALL);
                for (int round = 0; round < calls.length; round++) {
                    if (System.nanoTime() - stop < 0) calls[round] = decide(message, round);
                    else reason = "It ran out of time in a batch";
                }
                send("calls", Map.of("id", id, "calls", calls));
            }
            default -> {}
        }
    }
}
