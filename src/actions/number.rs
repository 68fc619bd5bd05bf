//! Reading the number in a label.

use super::Value;
use crate::base::text::quoted;
use crate::base::{Error, Result};
use crate::screen::fold::fold_keeping_case;
use regex::Regex;
use std::sync::LazyLock;

fn has_cents(digits: &str) -> bool {
    digits.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
}

/// Whether what stands before a number ends in a minus, and perhaps a currency. Between words, a dash is none.
fn is_minus(before: &str, digits: &str) -> bool {
    static MINUS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let currency = r"(?:[A-Z]{0,3}\p{Sc} ?|[A-Z]{3} |Rs\.? ?|kr\.? ?)";
        [format!(r"(?:^- |(?:^|[^A-Za-z0-9])-){currency}?$"), r"(?:^| )[A-Z]{3}-$".to_owned()]
            .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
    });
    MINUS[0].is_match(before) || MINUS[1].is_match(before) && has_cents(digits)
}

/// As `1.2K`, `$9⁹⁹`, and a bookkeeper's `5.00-` and `($5.00)` are.
fn is_in_doubt(text: &str, before: &str, digits: &str, after: &str) -> bool {
    let is_short_form = after.strip_prefix(['k', 'K', 'M']).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    is_short_form
        || after.starts_with(['千', '万', '萬', '亿', '億']) && !after.starts_with("千克")
        || text.contains(|it| "⁰¹²³⁴⁵⁶⁷⁸⁹".contains(it))
        || has_cents(digits) && (after == "-" || before.starts_with('(') && after.ends_with(')'))
}

/// The one number in a text, however its country groups digits.
pub fn number_in(text: &str) -> Result<Value> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+(?:[.,][0-9]+|[ '][0-9]{3}(?-u:\b))*").expect("the pattern is valid"));
    let folded = fold_keeping_case(text);
    let fault = |what: &str| Error::failed(format!("{} has {what}", quoted(text)));
    let found: Vec<_> = NUMBER.find_iter(&folded).take(2).collect();
    let [found] = found.as_slice() else {
        return Err(if found.is_empty() {
            fault("no number in it")
        } else {
            fault("several numbers in it").hint("Pick one with number(extract(text, pattern)).")
        });
    };
    let (before, after) = (&folded[..found.start()], &folded[found.end()..]);
    // The dot of `$.99` is a decimal point, and that of `Rs.500` is none.
    let whole_part =
        before.strip_suffix('.').filter(|rest| !rest.ends_with(|it: char| it.is_alphanumeric() || it == '.'));
    let digits = format!("{}{}", if whole_part.is_some() { "0." } else { "" }, found.as_str().replace([' ', '\''], ""));
    if is_in_doubt(text, before, &digits, after) {
        return Err(fault("a number that can be read in several ways")
            .hint("Take its digits with number(extract(text, pattern))."));
    }
    let marks: Vec<_> = digits.match_indices(['.', ',']).collect();
    let point = match marks.as_slice() {
        // 1,234 is over a thousand, while 0,125 and 12,50 are not.
        [(at, ",")] if digits.len() - at == 4 && !digits.starts_with('0') => None,
        [.., (_, before), (_, last)] if before == last => None,
        [.., (at, _)] => Some(*at),
        [] => None,
    };
    let (whole, fraction) = digits.split_at(point.unwrap_or(digits.len()));
    if whole.split(['.', ',']).skip(1).any(|group| !(2..=3).contains(&group.len()))
        || whole.rsplit_once(['.', ',']).is_some_and(|(_, last)| last.len() != 3)
    {
        return Err(fault("digits that are not one number"));
    }
    let plain = format!(
        "{}{}{}",
        if is_minus(whole_part.unwrap_or(before), &digits) { "-" } else { "" },
        whole.replace(['.', ','], ""),
        fraction.replace(',', ".")
    );
    plain.parse().map(Value::Int).or_else(|_| plain.parse().map(Value::Float)).map_err(|_| fault("no number in it"))
}

#[cfg(test)]
mod tests {
    use super::number_in;

    #[test]
    fn numbers_are_read_as_their_country_writes_them() {
        let cases = [
            ("$1,234.50", "1234.5"),
            ("1.234,50 €", "1234.5"),
            ("1\u{202f}234 kr", "1234"),
            ("12,50", "12.5"),
            ("1,234 items", "1234"),
            ("-$5", "-5"),
            ("Total: −3.5", "-3.5"),
            ("¥１２", "12"),
            ("₹1,00,000", "100000"),
            ("Order-1042", "1042"),
            ("It costs 5.", "5"),
            ("$.99", "0.99"),
            ("-.5", "-0.5"),
            ("Rs.500", "500"),
            ("Loading...5", "5"),
            ("-R$ 5,50", "-5.5"),
            ("Change: -CHF 5.50", "-5.5"),
            ("CHF-5.50", "-5.5"),
            ("- $5.50", "-5.5"),
            ("Total - $5.50", "5.5"),
            ("SKU-1042", "1042"),
            ("Cart (5)", "5"),
            ("5km", "5"),
        ];
        for (text, number) in cases {
            assert_eq!(number_in(text).unwrap().to_string(), number, "{text}");
        }
        for text in ["Free", "3 of 5", "2.4.1", "2027-01-02", "1.2K", "3万", "$9⁹⁹", "5.00-", "($5.00)"] {
            assert!(number_in(text).is_err(), "{text}");
        }
    }
}
