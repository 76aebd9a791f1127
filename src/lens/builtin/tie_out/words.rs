//! Figures that a text gives in words, or that a translator would convert to metric units.
//! Every text here is in lower case, and every list is of words with spaces between them.

const UP_TO_NINETEEN: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";
const MULTIPLIERS: [(&str, f64); 6] = [
    ("hundred", 1e2),
    ("thousand", 1e3),
    ("million", 1e6),
    ("billion", 1e9),
    ("trillion", 1e12),
    ("dozen", 12.0),
];
/// How the tens from 30 to 90 are written in the commonest other languages. French counts on from
/// 60 and from 80.
const FOREIGN_TENS: [&str; 7] = [
    "dreißig dreissig trente treinta trent trinta dertig тридцат trzydzie 三十",
    "vierzig quarant cuarenta quarenta veertig сорок czterdzie 四十",
    "fünfzig cinquant cincuenta cinquenta vijftig пятьдесят пятидесяти pięćdziesi 五十",
    "sechzig soixante sesenta sessant sessenta zestig шестьдесят шестидесяти sześćdziesi 六十",
    "siebzig soixante- setenta settant zeventig семьдесят семидесяти siedemdziesi 七十",
    "achtzig quatre-vingt ochenta ottant oitenta tachtig восемьдесят восьмидесяти osiemdziesi 八十",
    "neunzig quatre-vingt- noventa novant negentig девяност dziewięćdziesi 九十",
];
/// Each unit's names, and its sizes in the metric units that take its place.
const IMPERIAL_UNITS: [(&str, &[f64]); 8] = [
    ("ft feet foot", &[0.3048, 30.48]),
    ("inch inches", &[2.54, 25.4]),
    ("yard yards", &[0.9144]),
    ("mile miles mph", &[1.609]),
    ("lb lbs pound pounds", &[0.4536, 453.6]),
    ("oz ounce ounces", &[28.35]),
    ("gallon gallons", &[3.785]),
    ("acre acres", &[0.4047]),
];
const METRIC_SYMBOLS: &str = "m cm mm km g kg l ha °c м см км кг л";
const METRIC_STEMS: [&str; 11] = [
    "meter", "metr", "mètr", "метр", "kilo", "gram", "liter", "litr", "celsius", "hectar", "hektar",
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && c != '°')
        .filter(|word| !word.is_empty())
}

fn has_any(text: &str, list: &str) -> bool {
    words(text).any(|word| list.split(' ').any(|listed| listed == word))
}

/// The conversions that could lead from the imperial units of one text to the metric ones of another.
#[derive(Default)]
pub struct ToMetric {
    factors: Vec<f64>,
    fahrenheit: bool,
}

impl ToMetric {
    pub fn between(imperial: &str, metric: &str) -> Self {
        let is_metric = has_any(metric, METRIC_SYMBOLS)
            || METRIC_STEMS.iter().any(|stem| metric.contains(stem));
        if !is_metric {
            return Self::default();
        }
        let units = IMPERIAL_UNITS
            .iter()
            .filter(|(names, _)| has_any(imperial, names));
        Self {
            factors: units.flat_map(|(_, factors)| *factors).copied().collect(),
            fahrenheit: has_any(imperial, "fahrenheit °f"),
        }
    }

    /// All that `size` could come to.
    pub fn convert(&self, size: f64) -> impl Iterator<Item = f64> {
        let celsius = self.fahrenheit.then_some((size - 32.0) / 1.8);
        self.factors
            .iter()
            .map(move |factor| size * factor)
            .chain(celsius)
    }
}

/// The numbers that English words in `text` name, whole and in part, and the numbers of its months.
pub fn spelled(text: &str) -> Vec<f64> {
    let mut numbers = Vec::new();
    // In "two thousand three hundred", 2,000 is closed, and 300 is open to another multiplier.
    let mut closed = 0.0;
    let mut open = 0.0;
    for word in words(text).filter(|word| *word != "and") {
        if let Some(value) = number_word(word) {
            open += value;
            numbers.push(value);
        } else if let Some(&(_, multiplier)) =
            MULTIPLIERS.iter().find(|(name, _)| word.starts_with(name))
        {
            open = f64::max(open, 1.0) * multiplier;
            if multiplier >= 1e3 {
                closed += open;
                open = 0.0;
            }
        } else {
            closed = 0.0;
            open = 0.0;
            numbers.extend(month_number(word));
            continue;
        }
        numbers.push(closed + open);
    }
    numbers
}

/// Whether `text` may have this whole number in the words of a language other than English. Only
/// its tens are looked for.
pub fn may_spell(text: &str, number: f64) -> bool {
    if number.fract() != 0.0 || !(30.0..100.0).contains(&number) {
        return false;
    }
    let tens = FOREIGN_TENS[number as usize / 10 - 3];
    tens.split(' ').any(|stem| text.contains(stem))
}

/// The value of a word such as "six", "sixth", "sixty", "sixtieth" or "sixties".
fn number_word(word: &str) -> Option<f64> {
    let is_form_of = |number: &str| word == number || word.strip_suffix("th") == Some(number);
    if let Some(value) = UP_TO_NINETEEN.split(' ').position(is_form_of) {
        return Some(value as f64);
    }
    let stem = word.strip_suffix("ies").or(word.strip_suffix("ieth"));
    let has_stem_of = |tens: &str| stem.is_some() && tens.strip_suffix('y') == stem;
    let index = TENS
        .split(' ')
        .position(|tens| is_form_of(tens) || has_stem_of(tens))?;
    Some(20.0 + 10.0 * index as f64)
}

fn month_number(word: &str) -> Option<f64> {
    if word.len() > "september".len() {
        return None;
    }
    let index = MONTHS
        .split(' ')
        .position(|month| word.starts_with(month))?;
    Some(index as f64 + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_add_up_until_another_word_breaks_them_off() {
        assert_eq!(
            spelled("two thousand three hundred and five").last(),
            Some(&2305.0)
        );
        assert_eq!(spelled("six cats, sixties").last(), Some(&60.0));
        assert_eq!(spelled("in march"), [3.0]);
    }

    #[test]
    fn a_unit_is_converted_only_if_the_other_text_is_metric() {
        assert_eq!(
            ToMetric::between("212 °f", "100 °c")
                .convert(212.0)
                .collect::<Vec<_>>(),
            [100.0]
        );
        assert_eq!(
            ToMetric::between("10 miles", "10 meilen")
                .convert(10.0)
                .count(),
            0
        );
    }
}
