// My hat strategy. Write `huddle` and `guess`, which follow the types that they use.
// Try it with: hatgame verify rainbow --strategy bot.cpp
// cout and printf go to stderr, so print what you like.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

// Make one of numbers, text and vectors: Json::Object{{"size", 3}, {"groups", groups}}.
// Read it with json["size"].as<int>(), json["groups"][0].as<std::vector<int>>() or .items().
struct Json {
    using List = std::vector<Json>;
    using Object = std::map<std::string, Json>;
    std::variant<std::nullptr_t, bool, long long, double, std::string, List, Object> value;

    Json() = default;
    template <class T> Json(const T& plain);
    template <class T> T as() const;
    const Json& operator[](const std::string& key) const;  // null if there is no such key
    const Json& operator[](size_t index) const { return items().at(index); }
    const List& items() const;
    bool is_null() const { return value.index() == 0; }
};

constexpr int PASS = -1, UNSEEN = -1;

// The public rules. Seats and colours count from 0.
struct Game {
    int players, colours;
    std::vector<int> seat_colours;  // a seat wears and guesses only colours below its count
    bool may_pass;
    int askings;  // how many times a seat that passes is asked
    Json rules;   // every field of the protocol's `game`
    // In the huddle only:
    std::vector<std::vector<int>> sees;   // for each seat, the seats whose hats it sees
    std::vector<std::vector<int>> hears;  // and those whose calls it hears, as they speak
    double seconds;                       // the huddle's time limit
};

struct Heard { int seat, call; };  // the call may be PASS

// All that a seat knows. Where a game's `numbers` or `choices` are not all whole numbers from 0 up,
// each hat or guess is given as its place in that list.
struct View {
    const Game& game;
    const Json& huddle;  // what `huddle` returned
    int seat;
    int asking;                // 1, 2, ... in games that ask again after a pass
    uint32_t coin;             // random bits that the whole team shares this round
    std::vector<int> seen;     // the hats that it sees, in seat order
    std::vector<int> hats;     // one for each seat, UNSEEN where unseen
    std::vector<Heard> heard;  // the earlier calls that it hears, oldest first
    Json told;                 // what it is told in private, in games that tell it something
    std::vector<int> choices;  // the guesses that it may make now
};

// Runs once for each game, before any hat goes on. Return up to 1 MiB of JSON.
Json huddle(const Game& game) {
    std::vector<int> order;
    for (int colour = 0; colour < game.colours; colour++) order.push_back(colour);
    return Json::Object{{"order", order}};
}

// Runs in each seat. Return one of view.choices, or PASS where the game allows it.
int guess(const View& view) {
    // Guess the first colour of the agreed order that is not in sight. This wins about half the
    // rounds of rainbow, and there is a strategy that wins them all.
    for (int colour : view.huddle["order"].as<std::vector<int>>()) {
        bool in_sight = std::count(view.seen.begin(), view.seen.end(), colour);
        bool legal = std::count(view.choices.begin(), view.choices.end(), colour);
        if (legal && !in_sight) return colour;
    }
    return view.choices.empty() ? PASS : view.choices[0];
}

// ---- The rest speaks hatgame's protocol, a line of JSON at a time. You need not change it. ----

#include <unistd.h>

namespace protocol {
template <class T, class = void> constexpr bool is_map = false;
template <class T> constexpr bool is_map<T, std::void_t<typename T::mapped_type>> = true;

template <class T> const T& held(const Json& json, const char* kind) {
    if (auto* value = std::get_if<T>(&json.value)) return *value;
    throw std::runtime_error(std::string("this JSON value is not ") + kind);
}
}  // namespace protocol

template <class T> Json::Json(const T& plain) {
    if constexpr (std::is_same_v<T, bool> || std::is_null_pointer_v<T>) value = plain;
    else if constexpr (std::is_integral_v<T>) value = static_cast<long long>(plain);
    else if constexpr (std::is_floating_point_v<T>) value = static_cast<double>(plain);
    else if constexpr (std::is_convertible_v<T, std::string>) value = std::string(plain);
    else if constexpr (protocol::is_map<T>) value = Object(plain.begin(), plain.end());
    else value = List(std::begin(plain), std::end(plain));
}

template <class T> T Json::as() const {
    using protocol::held;
    if constexpr (std::is_same_v<T, bool>) return held<bool>(*this, "true or false");
    else if constexpr (std::is_same_v<T, std::string>) return held<T>(*this, "text");
    else if constexpr (std::is_arithmetic_v<T>) {
        if (auto* real = std::get_if<double>(&value)) return static_cast<T>(*real);
        return static_cast<T>(held<long long>(*this, "a number"));
    } else if constexpr (protocol::is_map<T>) {
        T all;
        for (auto& [key, item] : held<Object>(*this, "an object"))
            all[key] = item.template as<typename T::mapped_type>();
        return all;
    } else {
        T all;
        for (auto& item : items()) all.insert(all.end(), item.template as<typename T::value_type>());
        return all;
    }
}

const Json::List& Json::items() const { return protocol::held<List>(*this, "a list"); }

const Json& Json::operator[](const std::string& key) const {
    static const Json null;
    auto& fields = protocol::held<Object>(*this, "an object");
    auto found = fields.find(key);
    return found == fields.end() ? null : found->second;
}

namespace protocol {
constexpr int NO_CALL = -2;

void spell(const std::string& text, std::string& out) {
    out += '"';
    for (unsigned char c : text) {
        char code[8];
        if (c >= ' ' && c != '"' && c != '\\') out += c;
        else out.append(code, snprintf(code, sizeof code, "\\u%04x", c));
    }
    out += '"';
}

void spell(const Json& json, std::string& out) {
    if (auto* flag = std::get_if<bool>(&json.value)) out += *flag ? "true" : "false";
    else if (auto* whole = std::get_if<long long>(&json.value)) out += std::to_string(*whole);
    else if (auto* text = std::get_if<std::string>(&json.value)) spell(*text, out);
    else if (auto* real = std::get_if<double>(&json.value)) {
        if (!std::isfinite(*real)) throw std::runtime_error("JSON has no infinity or NaN");
        char digits[32];
        out.append(digits, snprintf(digits, sizeof digits, "%.17g", *real));
    } else if (auto* list = std::get_if<Json::List>(&json.value)) {
        out += '[';
        for (auto& item : *list) {
            if (out.back() != '[') out += ',';
            spell(item, out);
        }
        out += ']';
    } else if (auto* fields = std::get_if<Json::Object>(&json.value)) {
        out += '{';
        for (auto& [key, item] : *fields) {
            if (out.back() != '{') out += ',';
            spell(key, out);
            spell(item, out += ':');
        }
        out += '}';
    } else out += "null";
}

// Reads what hatgame writes, which is always valid.
struct Parser {
    const std::string& line;
    size_t at = 0;

    bool take(char wanted) {
        at = line.find_first_not_of(" \t\r,:", at);
        return line.at(at) == wanted && ++at;
    }

    unsigned hex() { return std::stoul(line.substr((at += 4) - 4, 4), nullptr, 16); }

    std::string text() {
        std::string out;
        for (char c; (c = line.at(at++)) != '"';) {
            if (c != '\\') out += c;
            else if ((c = line.at(at++)) != 'u') {
                size_t control = std::string("bfnrt").find(c);
                out += control == std::string::npos ? c : "\b\f\n\r\t"[control];
            } else {
                unsigned code = hex();
                if (code >> 10 == 0x36 && line.compare(at, 2, "\\u") == 0) {  // half of a pair
                    at += 2;
                    code = 0x10000 + ((code & 0x3FF) << 10) + (hex() & 0x3FF);
                }
                int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);  // bytes of UTF-8
                out += char("\x00\xC0\xE0\xF0"[more] | code >> 6 * more);
                while (more--) out += char(0x80 | (code >> 6 * more & 0x3F));
            }
        }
        return out;
    }

    Json value() {
        Json json;
        if (take('"')) return text();
        if (take('[')) {
            auto& list = json.value.emplace<Json::List>();
            while (!take(']')) list.push_back(value());
            return json;
        }
        if (take('{')) {
            auto& fields = json.value.emplace<Json::Object>();
            while (!take('}')) {
                Json& field = fields[value().as<std::string>()];
                field = value();
            }
            return json;
        }
        std::string word = line.substr(at, line.find_first_of(" ,]}", at) - at);
        at += word.size();
        if (word == "null") return json;
        if (word == "true" || word == "false") return word == "true";
        double real = std::strtod(word.c_str(), nullptr);
        bool whole = word.find_first_of(".eE") == word.npos && std::fabs(real) <= 0x1p63;
        return whole ? Json(std::strtoll(word.c_str(), nullptr, 10)) : Json(real);
    }
};

Game read_game(const Json& message) {
    const Json& rules = message["game"];
    Game game{rules["players"].as<int>(), rules["colours"].as<int>(),
              rules["seat_colours"].as<std::vector<int>>(), rules["may_pass"].as<bool>(),
              rules["askings"].as<int>(), rules, {}, {}, 0};
    if (message["type"].as<std::string>() == "huddle") {
        game.sees = message["sees"].as<decltype(game.sees)>();
        game.hears = message["hears"].as<decltype(game.hears)>();
        game.seconds = message["seconds"].as<double>();
    }
    return game;
}

// The integers that stand for a game's hats or guesses.
struct Codes {
    Json::List values;
    std::map<std::string, int> places;  // empty if each value stands for itself

    explicit Codes(const Json& listed = {}) {
        if (!listed.is_null()) values = listed.items();
        auto plain = [](const Json& json) {
            auto* number = std::get_if<long long>(&json.value);
            return number && *number >= 0 && *number <= INT32_MAX;
        };
        if (std::all_of(values.begin(), values.end(), plain)) return;
        for (size_t n = 0; n < values.size(); n++) places[key(values[n])] = int(n);
    }
    static std::string key(const Json& json) { std::string text; spell(json, text); return text; }
    int of(const Json& json) const {
        return json.is_null() ? -1 : places.empty() ? json.as<int>() : places.at(key(json));
    }
    int at(int place) const { return values.empty() ? place : of(values[place]); }
    Json value(int code) const {
        return code == PASS ? Json() : places.empty() ? Json(code) : values.at(code);
    }
};

struct Seat {
    FILE* out;
    Json welcome;
    Game game{};
    Codes hats{}, calls{};
    std::string reason, last_shown;

    void send(const char* type, Json::Object fields) {
        fields["type"] = type;
        if (!reason.empty()) fields["reason"] = reason;
        std::string line;
        spell(Json(fields), line);
        fprintf(out, "%s\n", line.c_str());
        fflush(out);
        reason.clear();
    }

    // Call this while an exception is being handled.
    void fail(const std::string& what) {
        try { throw; }
        catch (const std::exception& error) { reason = what + " failed: " + error.what(); }
        catch (const char* text) { reason = what + " failed: " + text; }
        catch (...) { reason = what + " failed with an exception"; }
        if (reason != last_shown) std::cerr << (last_shown = reason) << '\n';
    }

    // A batch has a column of values wherever a single turn has one.
    int decide(const Json& turn, size_t round) {
        bool batch = !turn["rounds"].is_null();
        auto pick = [&](const Json& json) -> const Json& {
            return batch && !json.is_null() ? json[round] : json;
        };
        View view{game, welcome["huddle"], welcome["seat"].as<int>(), turn["asking"].as<int>(),
                  uint32_t(pick(turn["coin"]).as<long long>()), {}, {}, {}, pick(turn["told"]), {}};
        for (auto& hat : turn["hats"].items()) {
            view.hats.push_back(hats.of(pick(hat)));
            if (!hat.is_null()) view.seen.push_back(view.hats.back());
        }
        for (auto& pair : turn["heard"].items())
            if (int call = calls.of(pick(pair[1])); call != NO_CALL)
                view.heard.push_back({pair[0].as<int>(), call});
        bool stated = !game.rules["choices"].is_null(), repeats = game.rules["repeats"].is_null();
        int count = stated ? int(calls.values.size()) : game.seat_colours[view.seat];
        for (int n = 0; n < count; n++) {
            auto same = [&](Heard heard) { return heard.call == calls.at(n); };
            if (repeats || std::none_of(view.heard.begin(), view.heard.end(), same))
                view.choices.push_back(calls.at(n));
        }
        try {
            int call = guess(view);
            if (call < PASS || (!calls.places.empty() && call >= int(calls.values.size())))
                throw std::range_error("it returned " + std::to_string(call));
            return call;
        } catch (...) {
            fail("guess");
            return NO_CALL;
        }
    }

    void answer(Json message) {
        std::string type = message["type"].as<std::string>();
        if (type == "welcome") {
            game = read_game(welcome = std::move(message));
            hats = Codes(game.rules["numbers"]);
            calls = game.rules["choices"].is_null() ? hats : Codes(game.rules["choices"]);
        } else if (type == "huddle") {
            try {
                send("huddle", {{"huddle", huddle(read_game(message))}});
            } catch (...) {
                fail("huddle");
                send("forfeit", {});
            }
        } else if (type == "turn") {
            int call = decide(message, 0);
            if (call == NO_CALL) send("forfeit", {{"id", message["id"]}});
            else send("call", {{"id", message["id"]}, {"call", calls.value(call)}});
        } else if (type == "turns") {
            // Missing the deadline would forfeit every round, so stop short and keep what is done.
            std::chrono::duration<double> allowed(0.9 * message["seconds"].as<double>());
            auto stop = std::chrono::steady_clock::now() + allowed;
            std::vector<int> made(message["coin"].items().size(), NO_CALL);
            for (size_t round = 0; round < made.size(); round++) {
                if (std::chrono::steady_clock::now() < stop) made[round] = decide(message, round);
                else reason = "It ran out of time in a batch";
            }
            send("calls", {{"id", message["id"]}, {"calls", made}});
        }
    }
};
}  // namespace protocol

int main() {
    protocol::Seat seat;
    seat.out = fdopen(dup(1), "w");
    dup2(2, 1);
    std::ios::sync_with_stdio(false);  // which makes reading quick
    std::cout << std::unitbuf;
    setvbuf(stdout, nullptr, _IONBF, 0);
    std::vector<std::string> features{"numbers", "unknowns", "where", "open_ended", "seat_weights",
                                      "told", "question", "choices",
                                      "right_when", "win_when", "repeats", "noise"};
    seat.send("join", {{"batch", 1000}, {"huddle", true}, {"features", features}});
    for (std::string line; std::getline(std::cin, line);)
        if (line.find('{') != line.npos) seat.answer(protocol::Parser{line}.value());
}
