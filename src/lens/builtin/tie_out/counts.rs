//! Small and round numbers as the commonest languages other than English spell them.
//!
//! Each list is of words in lower case. One that ends in `*` is how a word starts, and one that
//! starts with `*` may stand anywhere.

/// From two to twelve.
const UNITS: [&str; 11] = [
    "zwei* zwo beide* doppel* deux* doubl* dos doble ambos ambas due doppi* dois duas dupl* twee* två dwa dwie dwó* \
     dwu* dwo* drug* dva dvě dvou* два две дві дву* дво* втор* оба обе iki kaksi két* twice both second *二 *两 *兩 *双 \
     *ふた 두 *اثن *ثنائ *ثاني",
    "drei* dritt* trois* tres tercer* tre terz* três terceir* drie* trzy trzech trzem* trzec* trój* tři три трёх* трех* \
     трем* трет* трьох üç kolme három third tripl* *三 세 *ثلاث *ثالث",
    "vier* quatr* cuatro cuart* quattro quart* fyra czter* czwart* čtyř* четыр* четв* чотир* dört neljä négy *四 네 *أربع",
    "fünf* cinq* cinco quint* vijf* fem pięć pięci* piąt* pět* пять пяти* пяты* п'ят* beş viisi öt fifth *五 다섯 *خمس",
    "sechs* six* seis sext* sei sest* zes* sex sześ* szóst* šest* шест* шіст* altı kuusi *六 여섯 ستة ست",
    "sieb* sept siete sette sete zeven* sju sied* siódm* sedm* семь семи* седьм* сім yedi woche* semaine* semana* \
     settiman* tydzie* tygod* недел* week* *七 *週 *周 일곱 *سبع *أسبوع",
    "acht* huit* ocho otto oito åtta osiem ośm* osm* восем* восьм* вісім sekiz *八 여덟 *ثمان",
    "neun* neuf nueve nove negen* nio dziewię* devět девят* дев'ят* dokuz *九 아홉 *تسع",
    "zehn* dix* diez dieci dez tien* tio dziesi* deset* десят* *十 열 *عشر",
    "elf* onze once undici jedena* одиннадцат* *十一",
    "zwölf* dutzend* douz* doce* dodici doze twaalf* dwana* dwuna* двенадцат* *十二",
];
const TEENS: &str = "*zehn treize quatorze quinz* seize dix trece catorce quince dieci* *dici dicia* dicio* treze \
    catorze dez* *tien *naście *nastu *надцат *十 *عشر";
const TWENTIES: &str =
    "*zwanzig vingt* veint* vent* vint* *twintig dwadzie* dwudzie* двадцат* *二十 *عشر";
const WHOLE_DAY: &str = "сутк* суток *суточ doba dobę doby *dobow ganztäg* uhr *終日 *全天";
const HUNDREDS_AND_MORE: &str = "*hundert *tausend cent cents cien* *cientos *cento cem *honderd *duizend mil mille* \
    *mila mill* mili* sto stu *set *ście *sta tysi* сто ста *сот *сти *ста тысяч* миллион* *百 *千 *万 *萬 *مائة *مئة *ألف *آلاف";

/// Whether `text`, in lower case, may have this whole number in words. Nought and one are often an
/// article or a negation, so any text may have them.
pub fn may_have(text: &str, number: f64) -> bool {
    let has = |list: &str| list.split(' ').any(|listed| has_word(text, listed));
    match number as usize {
        0 | 1 => true,
        2 => has(UNITS[0]) || has_dual(text),
        count @ 3..=12 => has(UNITS[count - 2]),
        13..=19 => has(TEENS),
        24 => has(TWENTIES) || has(WHOLE_DAY),
        20..=29 => has(TWENTIES),
        30..=99 => false,
        _ => has(HUNDREDS_AND_MORE),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && c != '\'')
}

fn has_word(text: &str, listed: &str) -> bool {
    if let Some(part) = listed.strip_prefix('*') {
        return text.contains(part);
    }
    match listed.strip_suffix('*') {
        Some(start) => words(text).any(|word| word.starts_with(start)),
        None => words(text).any(|word| word == listed),
    }
}

/// Arabic and Hebrew say "two" with an ending of the noun.
fn has_dual(text: &str) -> bool {
    words(text).any(|word| ["ان", "ين", "יים"].iter().any(|end| word.ends_with(end)))
}
