//! Finds an amount that has lost its currency or been given another.

use super::figure::Figure;

/// Each currency's sign, and then how its other names start, in lower case.
const CURRENCIES: [&str; 9] = [
    "$ ＄ usd dollar dolar dólar dolár долл долар ドル 美元 美金 달러 دولار دلار דולר डॉलर δολ đô",
    "€ eur евро євро ユーロ 欧元 歐元 유로 يورو ευρώ",
    "£ gbp pound pfund livre libra sterlin funt фунт ポンド 英镑 파운드 جنيه",
    "¥ ￥ jpy cny yen yuan иен юан 円 元",
    "₽ rub руб",
    "₹ inr rup рупи रुप",
    "₩ krw won 원",
    "zł pln злот",
    "chf franc frank франк",
];

fn names(currency: &'static str) -> impl Iterator<Item = &'static str> {
    currency.split(' ')
}

/// The currency that is written straight before or after `figure`.
fn of(text: &str, figure: &Figure) -> Option<&'static str> {
    let before = text[..figure.range.start].trim_end();
    let before =
        before[before.floor_char_boundary(before.len().saturating_sub(4))..].to_lowercase();
    let after = text[figure.range.end..].trim_start();
    let after = after[..after.floor_char_boundary(16)].to_lowercase();
    let is_beside = |name| before.ends_with(name) || after.starts_with(name);
    CURRENCIES.into_iter().find(|it| names(it).any(is_beside))
}

/// The sign of a currency that one of the source's `figures` is in, and that `text` does not name.
pub fn lost(text: &str, source: &str, figures: &[Figure]) -> Option<&'static str> {
    let mut amounts = figures.iter().filter(|figure| figure.money).peekable();
    amounts.peek()?;
    let text = text.to_lowercase();
    let mut currencies: Vec<_> = amounts.filter_map(|figure| of(source, figure)).collect();
    currencies.sort_unstable();
    currencies.dedup();
    currencies.retain(|currency| !names(currency).any(|name| text.contains(name)));
    names(currencies.first()?).next()
}

/// Whether `text` has lost a currency and has an amount in another.
pub fn is_replaced(text: &str, source: &str, figures: &[Figure]) -> bool {
    let has_currency = |figure: &Figure| of(text, figure).is_some();
    lost(text, source, figures).is_some() && super::figure::figures(text).iter().any(has_currency)
}
