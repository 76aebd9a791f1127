//! Figures that a text gives in English words, or that a translator would convert to metric units.

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";
/// Each unit's names, and its sizes in the metric units that take its place.
const IMPERIAL: [(&str, &[f64]); 8] = [
    ("ft feet foot", &[0.3048, 30.48]),
    ("inch inches", &[2.54, 25.4]),
    ("yard yards", &[0.9144]),
    ("mile miles mph", &[1.609]),
    ("lb lbs pound pounds", &[0.4536, 453.6]),
    ("oz ounce ounces", &[28.35]),
    ("gallon gallons", &[3.785]),
    ("acre acres", &[0.4047]),
];
const METRIC: &str = "m cm mm km g kg l ha °c м см км кг л";
const METRIC_STEMS: [&str; 11] = [
    "meter", "metr", "mètr", "метр", "kilo", "gram", "liter", "litr", "celsius", "hectar", "hektar",
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && c != '°')
        .filter(|word| !word.is_empty())
}

/// What `size` comes to, for each imperial unit in `text`, if `other` has a metric unit. Both are in lower case.
pub fn converted(text: &str, other: &str) -> impl Fn(f64) -> Vec<f64> + use<> {
    let has =
        |text: &str, names: &str| words(text).any(|word| names.split(' ').any(|name| name == word));
    let is_metric = has(other, METRIC) || METRIC_STEMS.iter().any(|stem| other.contains(stem));
    let units = IMPERIAL
        .iter()
        .filter(|(names, _)| is_metric && has(text, names));
    let factors: Vec<_> = units.flat_map(|(_, factors)| *factors).collect();
    let fahrenheit = is_metric && has(text, "fahrenheit °f");
    move |size| {
        factors
            .iter()
            .map(|&factor| size * factor)
            .chain(fahrenheit.then_some((size - 32.0) / 1.8))
            .collect()
    }
}

/// The numbers that English words in `text` name, whole and in part.
pub fn spelled(text: &str) -> Vec<f64> {
    let (mut numbers, mut closed, mut open) = (Vec::new(), 0.0, 0.0);
    for word in words(text).filter(|word| *word != "and") {
        let among = |list: &str| {
            list.split(' ')
                .position(|known| word == known || word.strip_suffix("th") == Some(known))
                .map(|at| at as f64)
        };
        let decade = word
            .strip_suffix("ies")
            .or(word.strip_suffix("ieth"))
            .and_then(|stem| {
                TENS.split(' ')
                    .position(|ten| ten.strip_suffix('y') == Some(stem))
            });
        let power = [
            ("hundred", 1e2),
            ("thousand", 1e3),
            ("million", 1e6),
            ("billion", 1e9),
            ("trillion", 1e12),
            ("dozen", 12.0),
        ];
        if let Some(value) = among(UNITS).or(among(TENS)
            .or(decade.map(|at| at as f64))
            .map(|tens| tens * 10.0 + 20.0))
        {
            open += value;
            numbers.push(value);
        } else if let Some(&(_, power)) = power.iter().find(|(name, _)| word.starts_with(name)) {
            open = f64::max(open, 1.0) * power;
            if power >= 1e3 {
                (closed, open) = (closed + open, 0.0);
            }
        } else {
            (closed, open) = (0.0, 0.0);
            numbers.extend(
                MONTHS
                    .split(' ')
                    .position(|month| word.starts_with(month) && word.len() <= 9)
                    .map(|at| at as f64 + 1.0),
            );
            continue;
        }
        numbers.push(closed + open);
    }
    numbers
}
