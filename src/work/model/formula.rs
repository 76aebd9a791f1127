//! gettext's `Plural-Forms`: a C expression that gives the index of the form for a number `n`.

use std::sync::LazyLock;

use regex::Regex;

use super::plurals::PluralRules;

/// The numbers below this tell any two languages' rules apart.
const SAMPLED_NUMBERS: u64 = 1000;
/// No language needs a longer one, and the limit bounds the recursion.
const LONGEST_BYTES: usize = 600;
/// The binary operators, from those that bind least.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];
/// Each family of languages has one of these. CLDR's rules say which.
const USUAL: [&str; 23] = [
    "0",
    "n != 1",
    "n > 1",
    "n%10!=1 || n%100==11",
    "n%10==4 || n%10==6 || n%10==9",
    "n>=2 && (n<11 || n>99)",
    "n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2",
    "n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2",
    "n==1 ? 0 : n>=2 && n<=4 ? 1 : 2",
    "n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2",
    "n%10==0 || (n%100>=11 && n%100<=19) ? 0 : n%10==1 ? 1 : 2",
    "n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2",
    "n==1 ? 0 : n==2 ? 1 : 2",
    "n==0 ? 0 : n==1 ? 1 : 2",
    "n<=1 ? 0 : n<=10 ? 1 : 2",
    "n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3",
    "n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3",
    "n%10==1 ? 0 : n%10==2 ? 1 : n%20==0 ? 2 : 3",
    "n%100/10==1 || n%100/10==7 || n%100/10==9 ? 3 : n%10==1 ? 0 : n%10==2 ? 1 : n%10==3 || n%10==4 || n%10==9 ? 2 : 3",
    "n==1 ? 0 : n==2 ? 1 : n>=3 && n<=6 ? 2 : n>=7 && n<=10 ? 3 : 4",
    "n==1 ? 0 : n==2 ? 1 : n==0 || (n%100>=3 && n%100<=10) ? 2 : n%100>=11 && n%100<=19 ? 3 : 4",
    "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5",
    "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5",
];

static STATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*nplurals\s*=\s*([0-9]+)\s*;\s*plural\s*=([^;]*)").expect("it is well formed")
});
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+|&&|\|\||[<>=!]=|\S").expect("it is well formed"));

pub struct Formula {
    /// As a header states it, such as `nplurals=2; plural=(n != 1);`.
    pub text: String,
    /// How many forms a message has.
    pub count: usize,
    /// The form of each number, from 0.
    pub forms: Vec<usize>,
}

impl Formula {
    /// Gives `None` for one that a program could not use, such as a template's blank.
    pub fn parse(text: &str) -> Option<Self> {
        let stated = STATED
            .captures(text)
            .filter(|_| text.len() <= LONGEST_BYTES)?;
        let count = usize::from(stated[1].parse::<u8>().ok()?);
        let forms = evaluate(&stated[2])?;
        let fits = forms.iter().all(|&form| form < count);
        let text = text.trim().into();
        fits.then_some(Self { text, count, forms })
    }

    /// The one that agrees with `rules`. gettext counts whole numbers only, so it may have fewer forms.
    pub fn usual(rules: &PluralRules) -> Option<Self> {
        let names: Vec<_> = (0..SAMPLED_NUMBERS).map(|n| rules.form_of(n)).collect();
        let mut used = rules.forms();
        used.retain(|form| names.contains(form));
        let count = used.len();
        let index_of = |name| used.iter().position(|form| form == name);
        let forms = names.iter().map(index_of).collect::<Option<Vec<_>>>()?;
        let agrees = |expression: &&str| evaluate(expression).as_ref() == Some(&forms);
        let expression = USUAL.into_iter().find(agrees)?;
        let text = format!("nplurals={count}; plural=({expression});");
        Some(Self { text, count, forms })
    }
}

/// The value of an expression for each of the sampled numbers.
fn evaluate(expression: &str) -> Option<Vec<usize>> {
    let tokens: Vec<_> = TOKEN
        .find_iter(expression)
        .map(|token| token.as_str())
        .collect();
    let value_for = |n| {
        let mut evaluator = Evaluator { rest: &tokens, n };
        let value = evaluator.conditional()?;
        evaluator.rest.is_empty().then_some(value as usize)
    };
    (0..SAMPLED_NUMBERS).map(value_for).collect()
}

struct Evaluator<'a> {
    /// The tokens that are yet to be read.
    rest: &'a [&'a str],
    n: u64,
}

impl<'a> Evaluator<'a> {
    /// Takes the next token if it is one of these.
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        wanted.contains(self.rest.first()?).then(|| self.next())?
    }

    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().copied()
    }

    fn conditional(&mut self) -> Option<u64> {
        let condition = self.binary(0)?;
        if self.take(&["?"]).is_none() {
            return Some(condition);
        }
        let if_true = self.conditional()?;
        self.take(&[":"])?;
        let if_false = self.conditional()?;
        Some(if condition == 0 { if_false } else { if_true })
    }

    fn binary(&mut self, level: usize) -> Option<u64> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand();
        };
        let mut value = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            value = apply(operator, value, self.binary(level + 1)?)?;
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<u64> {
        match self.next()? {
            "n" => Some(self.n),
            "!" => Some((self.operand()? == 0).into()),
            "(" => {
                let value = self.conditional()?;
                self.take(&[")"]).and(Some(value))
            }
            number => number.parse().ok(),
        }
    }
}

fn apply(operator: &str, left: u64, right: u64) -> Option<u64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_gives_each_number_a_form_or_is_refused() {
        let czech = Formula::parse(" nplurals=3; plural=(n==1) ? 0 : !(n<2 || n>4) ? 1 : 2;");
        assert_eq!(czech.unwrap().forms[..6], [2, 0, 1, 1, 1, 2]);
        for plural in ["EXPRESSION", "n", "1/n", "(n>1", "n>1 1"] {
            assert!(Formula::parse(&format!("nplurals=2; plural={plural};")).is_none());
        }
    }

    #[test]
    fn every_language_of_two_letters_has_a_usual_formula() {
        let codes = ('a'..='z').flat_map(|a| ('a'..='z').map(move |b| format!("{a}{b}")));
        let lacks_one = |code: &String| {
            PluralRules::cardinal(code).is_some_and(|rules| Formula::usual(&rules).is_none())
        };
        assert_eq!(codes.filter(lacks_one).collect::<Vec<_>>(), [""; 0]);
    }
}
