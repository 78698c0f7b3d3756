// My hat strategy. Write `huddle` and `guess`. Try it with: hatgame verify rainbow --strategy bot.rs

#![allow(dead_code, unused_macros)]

// stdout is for hatgame, so these send your printing to stderr. Keep them above your own code.
macro_rules! print { ($($words:tt)*) => { eprint!($($words)*) } }
macro_rules! println { ($($words:tt)*) => { eprintln!($($words)*) } }

/// Runs once for each game, before any hat goes on. Return up to 1 MiB of JSON.
fn huddle(game: &Game) -> Json {
    let order: Vec<usize> = (0..game.colours).collect();
    Json::object([("order", order.into())])
}

/// Runs in each seat. Return one of view.choices, or None to pass where the game allows it.
fn guess(view: &View) -> Option<usize> {
    // Guess the first colour of the agreed order that is not in sight. This wins about half the
    // rounds of rainbow, and there is a strategy that wins them all.
    for colour in view.huddle["order"].usizes() {
        if view.choices.contains(&colour) && !view.seen.contains(&colour) {
            return Some(colour);
        }
    }
    view.choices.first().copied()
}

/// The public rules. Seats and colours count from 0.
#[derive(Clone, Debug)]
pub struct Game {
    pub players: usize,
    pub colours: usize,
    /// A seat wears and guesses only colours below its count.
    pub seat_colours: Vec<usize>,
    pub may_pass: bool,
    /// How many times a seat that passes is asked.
    pub askings: usize,
    /// Every field of the protocol's `game`.
    pub rules: Json,
    /// In the huddle only: for each seat, the seats whose hats it sees.
    pub sees: Vec<Vec<usize>>,
    /// In the huddle only: for each seat, the seats whose calls it hears, as they speak.
    pub hears: Vec<Vec<usize>>,
    /// In the huddle only: its time limit.
    pub seconds: f64,
}

/// All that a seat knows. Where a game's `numbers` or `choices` are not all whole numbers from 0
/// up, each hat or guess is given as its place in that list.
#[derive(Clone, Debug)]
pub struct View<'a> {
    pub game: &'a Game,
    pub seat: usize,
    /// The hats that it sees, in seat order.
    pub seen: Vec<usize>,
    /// One for each seat, None where unseen.
    pub hats: Vec<Option<usize>>,
    /// (seat, call) for each earlier call that it hears, oldest first. A pass is None.
    pub heard: Vec<(usize, Option<usize>)>,
    /// What it is told in private, in games that tell it something.
    pub told: &'a Json,
    /// The guesses that it may make now.
    pub choices: Vec<usize>,
    /// 1, 2, ... in games that ask again after a pass.
    pub asking: usize,
    /// Random bits that the whole team shares this round.
    pub coin: u32,
    /// What `huddle` returned.
    pub huddle: &'a Json,
}

/// Make one with `.into()` from numbers, text, options and vectors, or with `Json::object`.
/// Read it with `json["size"].usize()`, `json["groups"][0].usizes()`, `.list()`, `.int()`,
/// `.float()`, `.bool()` or `.text()`, which panic on another kind. A missing key gives Null.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    List(Vec<Json>),
    Object(std::collections::BTreeMap<String, Json>),
}

// ---- The rest speaks hatgame's protocol, a line of JSON at a time. You need not change it. ----

fn main() {
    protocol::serve()
}

mod protocol {
    use super::{Game, Json, Json::*, View};
    use std::fmt::{self, Write as _};
    use std::io::{BufRead, Write as _};
    use std::{ops::Index, panic, sync::Mutex, time::Instant};

    const PASS: i128 = -1;
    const NO_CALL: i128 = -2;
    const FEATURES: &str = "numbers unknowns where open_ended seat_weights told question
        choices right_when win_when repeats noise";

    macro_rules! readers {
        ($($name:ident -> $kind:ty { $($shape:pat => $value:expr),* })*) => {$(
            #[track_caller]
            pub fn $name(&self) -> $kind {
                match self {
                    $($shape => $value,)*
                    _ => panic!("this JSON value is no {}", stringify!($name)),
                }
            }
        )*};
    }

    impl Json {
        pub fn object<K: ToString>(fields: impl IntoIterator<Item = (K, Json)>) -> Json {
            Object(fields.into_iter().map(|(key, value)| (key.to_string(), value)).collect())
        }

        readers! {
            bool -> bool { Bool(flag) => *flag }
            int -> i128 { Int(number) => *number }
            usize -> usize { Int(number @ 0..) => *number as usize }
            float -> f64 { Float(number) => *number, Int(number) => *number as f64 }
            text -> &str { Text(text) => text }
            list -> &[Json] { List(items) => items }
            usizes -> Vec<usize> { List(items) => items.iter().map(Json::usize).collect() }
        }
    }

    impl Index<&str> for Json {
        type Output = Json;
        fn index(&self, key: &str) -> &Json {
            match self {
                Object(fields) => fields.get(key).unwrap_or(&Null),
                _ => &Null,
            }
        }
    }

    impl Index<usize> for Json {
        type Output = Json;
        fn index(&self, place: usize) -> &Json {
            &self.list()[place]
        }
    }

    macro_rules! makers {
        ($($($kind:ty),* => $make:expr;)*) => {$($(
            impl From<$kind> for Json {
                fn from(plain: $kind) -> Json {
                    $make(plain)
                }
            }
        )*)*};
    }

    makers! {
        bool => Bool;
        u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize => |number| Int(number as i128);
        f32, f64 => |number| Float(number as f64);
        &str, String => |text| Text(String::from(text));
    }

    impl<T: Into<Json>> From<Vec<T>> for Json {
        fn from(items: Vec<T>) -> Json {
            List(items.into_iter().map(T::into).collect())
        }
    }

    impl<T: Into<Json>> From<Option<T>> for Json {
        fn from(item: Option<T>) -> Json {
            item.map_or(Null, T::into)
        }
    }

    impl fmt::Display for Json {
        fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
            match self {
                Null => out.write_str("null"),
                Bool(flag) => write!(out, "{flag}"),
                Int(number) => write!(out, "{number}"),
                Float(number) if number.is_finite() => write!(out, "{number:?}"),
                Float(_) => panic!("JSON has no infinity or NaN"),
                Text(text) => {
                    out.write_char('"')?;
                    for c in text.chars() {
                        match c {
                            '\0'..='\x1f' | '"' | '\\' => write!(out, "\\u{:04x}", c as u32)?,
                            _ => out.write_char(c)?,
                        }
                    }
                    out.write_char('"')
                }
                List(items) => {
                    let items: Vec<_> = items.iter().map(Json::to_string).collect();
                    write!(out, "[{}]", items.join(","))
                }
                Object(fields) => {
                    let spell = |(key, item): (&String, _)| format!("{}:{item}", Text(key.clone()));
                    write!(out, "{{{}}}", fields.iter().map(spell).collect::<Vec<_>>().join(","))
                }
            }
        }
    }

    /// Reads what hatgame writes, which is always valid. It holds the rest of the line.
    struct Parser<'a>(&'a str);

    impl<'a> Parser<'a> {
        fn next(&mut self, bytes: usize) -> &'a str {
            let (taken, rest) = self.0.split_at(bytes);
            self.0 = rest;
            taken
        }

        fn until(&mut self, ends: &[char]) -> &'a str {
            self.next(self.0.find(ends).expect("the line ends too soon"))
        }

        fn take(&mut self, wanted: &str) -> bool {
            self.0 = self.0.trim_start_matches(&[' ', '\t', ',', ':'][..]);
            self.0.starts_with(wanted) && self.next(1) == wanted
        }

        fn text(&mut self) -> String {
            let mut units: Vec<u16> = vec![];
            loop {
                units.extend(self.until(&['"', '\\']).encode_utf16());
                if self.next(1) == "\"" {
                    return String::from_utf16_lossy(&units);
                }
                units.push(match self.next(1) {
                    "u" => u16::from_str_radix(self.next(4), 16).expect("a bad escape"),
                    c => "bfnrt".find(c).map_or(c.as_bytes()[0], |n| b"\x08\x0c\n\r\t"[n]).into(),
                });
            }
        }

        fn value(&mut self) -> Json {
            use std::iter::from_fn;
            if self.take("\"") {
                Text(self.text())
            } else if self.take("[") {
                List(from_fn(|| (!self.take("]")).then(|| self.value())).collect())
            } else if self.take("{") {
                let field = |rest: &mut Self| (rest.value().text().to_owned(), rest.value());
                Object(from_fn(|| (!self.take("}")).then(|| field(self))).collect())
            } else {
                let word = self.until(&[' ', ',', ']', '}']);
                let number = word.parse().map(Int).or_else(|_| word.parse().map(Float));
                number.or_else(|_| word.parse().map(Bool)).unwrap_or(Null)
            }
        }
    }

    fn read_game(message: &Json) -> Game {
        let rules = &message["game"];
        let huddling = message["type"].text() == "huddle";
        let graph = |key: &str| message[key].list().iter().map(Json::usizes).collect();
        Game {
            players: rules["players"].usize(),
            colours: rules["colours"].usize(),
            seat_colours: rules["seat_colours"].usizes(),
            may_pass: rules["may_pass"].bool(),
            askings: rules["askings"].usize(),
            rules: rules.clone(),
            sees: if huddling { graph("sees") } else { vec![] },
            hears: if huddling { graph("hears") } else { vec![] },
            seconds: if huddling { message["seconds"].float() } else { 0.0 },
        }
    }

    /// Why the answer that is being made forfeits something, if it does.
    static REASON: Mutex<Option<String>> = Mutex::new(None);

    fn line(kind: &str, mut fields: Vec<(&str, Json)>) -> String {
        fields.push(("type", kind.into()));
        fields.extend(REASON.lock().unwrap().take().map(|reason| ("reason", Text(reason))));
        Json::object(fields).to_string()
    }

    /// The integers that stand for a game's hats or guesses.
    struct Codes<'a> {
        values: &'a [Json],
        plain: bool,
    }

    impl<'a> Codes<'a> {
        fn new(listed: &'a Json) -> Self {
            let values: &[Json] = if let List(values) = listed { values } else { &[] };
            Codes { values, plain: values.iter().all(|json| matches!(json, Int(0..))) }
        }

        fn of(&self, json: &Json) -> Option<usize> {
            match json {
                Null => None,
                _ if self.plain => Some(json.int()).filter(|&n| n != PASS).map(|n| n as usize),
                _ => self.values.iter().position(|value| value == json),
            }
        }

        fn at(&self, place: usize) -> usize {
            self.values.get(place).filter(|_| self.plain).map_or(place, Json::usize)
        }

        fn value(&self, code: i128) -> Json {
            let listed = self.values.get(code as usize).filter(|_| !self.plain);
            if code == PASS { Null } else { listed.cloned().unwrap_or(code.into()) }
        }
    }

    fn guesses(game: &Game) -> Codes<'_> {
        Codes::new(&game.rules[if game.rules["choices"] == Null { "numbers" } else { "choices" }])
    }

    /// A batch has a column of values wherever a single turn has one.
    fn pick(json: &Json, round: Option<usize>) -> &Json {
        round.filter(|_| *json != Null).map_or(json, |round| &json[round])
    }

    fn decide(game: &Game, welcome: &Json, turn: &Json, round: Option<usize>) -> i128 {
        let (rules, seat) = (&game.rules, welcome["seat"].usize());
        let (worn, calls) = (Codes::new(&rules["numbers"]), guesses(game));
        let hats: Vec<_> = turn["hats"].list().iter().map(|h| worn.of(pick(h, round))).collect();
        let heard: Vec<_> = (turn["heard"].list().iter())
            .filter(|pair| round.is_none() || pick(&pair[1], round).int() != NO_CALL)
            .map(|pair| (pair[0].usize(), calls.of(pick(&pair[1], round))))
            .collect();
        let stated = rules["choices"] != Null;
        let count = if stated { calls.values.len() } else { game.seat_colours[seat] };
        let free = |&n: &usize| rules["repeats"] == Null || heard.iter().all(|h| h.1 != Some(n));
        let view = View {
            game,
            seat,
            seen: hats.iter().flatten().copied().collect(),
            hats,
            told: pick(&turn["told"], round),
            choices: (0..count).map(|place| calls.at(place)).filter(free).collect(),
            heard,
            asking: turn["asking"].usize(),
            coin: pick(&turn["coin"], round).int() as u32,
            huddle: &welcome["huddle"],
        };
        let call = panic::catch_unwind(|| super::guess(&view));
        call.map_or(NO_CALL, |call| call.map_or(PASS, |guess| guess as i128))
    }

    fn answer(game: &Game, welcome: &Json, turn: &Json) -> String {
        let id = ("id", turn["id"].clone());
        if let List(coins) = &turn["coin"] {
            // Missing the deadline would forfeit every round, so stop short and keep what is done.
            let (started, allowed) = (Instant::now(), 0.9 * turn["seconds"].float());
            let mut calls = vec![NO_CALL; coins.len()];
            for (round, call) in calls.iter_mut().enumerate() {
                if started.elapsed().as_secs_f64() > allowed {
                    *REASON.lock().unwrap() = Some("It ran out of time in a batch".into());
                    break;
                }
                *call = decide(game, welcome, turn, Some(round));
            }
            return line("calls", vec![id, ("calls", calls.into())]);
        }
        match decide(game, welcome, turn, None) {
            NO_CALL => line("forfeit", vec![id]),
            call => line("call", vec![id, ("call", guesses(game).value(call))]),
        }
    }

    pub fn serve() {
        let last_shown = Mutex::new(String::new());
        panic::set_hook(Box::new(move |panic| {
            let reason = format!("It {panic}").replace('\n', " ");
            if std::mem::replace(&mut *last_shown.lock().unwrap(), reason.clone()) != reason {
                eprintln!("{reason}");
            }
            *REASON.lock().unwrap() = Some(reason);
        }));
        let send = |line: String| writeln!(std::io::stdout(), "{line}").expect("hatgame has gone");
        let features = ("features", FEATURES.split_whitespace().collect::<Vec<_>>().into());
        send(line("join", vec![("batch", 1000.into()), ("huddle", true.into()), features]));
        let mut seated = None;
        for text in std::io::stdin().lock().lines().map_while(Result::ok) {
            let message = if text.contains('{') { Parser(&text).value() } else { continue };
            match (message["type"].text(), &seated) {
                ("welcome", _) => seated = Some((read_game(&message), message)),
                ("turn" | "turns", Some((game, welcome))) => send(answer(game, welcome, &message)),
                ("huddle", _) => {
                    let game = read_game(&message);
                    let agree = || line("huddle", vec![("huddle", super::huddle(&game))]);
                    send(panic::catch_unwind(agree).unwrap_or_else(|_| line("forfeit", vec![])))
                }
                _ => {}
            }
        }
    }
}
