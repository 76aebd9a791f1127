//! The counts of tokens that come with a reply.

use serde_json::Value;

/// No context is so small that a shorter prompt would be cut.
const SHORTEST_CUT_BYTES: usize = 2048;
/// Few texts have more characters to a token.
const MOST_CHARACTERS_A_TOKEN: u64 = 6;
/// No text has this many, once its runs of one character are counted as one.
const IMPOSSIBLE_CHARACTERS_A_TOKEN: u64 = 7;
/// People set a context to a multiple of one of these, and a prompt is cut to all or half of it.
const ROUND_SIZES: [u64; 2] = [500, 512];
/// How far from such a size a cut prompt ends up.
const SLACK_TOKENS: u64 = 4;

/// Jev and chat models have different names for the same counts.
pub fn input_tokens(reply: &Value) -> Option<u64> {
    let usage = &reply["usage"];
    let tokens = usage["input_tokens"].as_u64();
    tokens.or(usage["prompt_tokens"].as_u64())
}

/// All that the model wrote, with its thinking, which some servers count only apart or in the total.
pub fn output_tokens(reply: &Value) -> Option<u64> {
    let usage = &reply["usage"];
    let written = usage["output_tokens"].as_u64();
    let written = written.or(usage["completion_tokens"].as_u64());
    let thinking = usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
    let with_thinking = match (written, thinking) {
        (Some(written), Some(thinking)) if thinking > written => {
            Some(written.saturating_add(thinking))
        }
        _ => written,
    };
    let total = usage["total_tokens"].as_u64();
    let beyond_input = total.and_then(|total| total.checked_sub(input_tokens(reply)?));
    with_thinking.max(beyond_input)
}

/// Whether `tokens` is too few for `prompt` under any tokenizer, so that part of it was dropped.
pub fn is_far_too_few(prompt: &str, tokens: u64) -> bool {
    if prompt.len() < SHORTEST_CUT_BYTES || tokens == 0 {
        return false;
    }
    // A run of one character, such as an indent or a rule, may be a single token.
    let mut characters: Vec<_> = prompt.chars().collect();
    characters.dedup();
    tokens < characters.len() as u64 / IMPOSSIBLE_CHARACTERS_A_TOKEN
}

/// Whether a count of `tokens` is reason to think that the server read only part of `prompt`.
pub fn may_be_cut(prompt: &str, tokens: u64) -> bool {
    // A server that does not count reports 0.
    if prompt.len() < SHORTEST_CUT_BYTES || tokens == 0 {
        return false;
    }
    let is_low = tokens < prompt.chars().count() as u64 / MOST_CHARACTERS_A_TOKEN;
    let is_near = |size: u64| tokens.saturating_add(SLACK_TOKENS) % size <= 2 * SLACK_TOKENS;
    let is_round = tokens > 1000 && ROUND_SIZES.into_iter().any(is_near);
    is_low || is_round
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn thinking_is_counted_once_wherever_it_is_reported() {
        let output = |completion: u64, reasoning: Value, total: Value| {
            output_tokens(&json!({"usage": {
                "prompt_tokens": 100,
                "completion_tokens": completion,
                "completion_tokens_details": {"reasoning_tokens": reasoning},
                "total_tokens": total,
            }}))
        };
        assert_eq!(output(910, json!(900), json!(1010)), Some(910));
        assert_eq!(output(10, Value::Null, json!(1010)), Some(910));
        assert_eq!(output(10, json!(900), Value::Null), Some(910));
        assert_eq!(output_tokens(&json!({"usage": {"prompt_tokens": 1}})), None);
    }

    #[test]
    fn half_of_a_prompts_tokens_are_too_few_unless_it_is_mostly_indents() {
        assert!(is_far_too_few(&"the rest of it ".repeat(1100), 2100));
        assert!(!is_far_too_few(&"the rest of it ".repeat(1100), 4400));
        assert!(!is_far_too_few(&format!("{:40}x\n", "").repeat(400), 1200));
    }

    #[test]
    fn a_low_or_round_count_is_suspect() {
        let prompt = "word ".repeat(2400);
        for tokens in [700, 2048, 2050, 2502, 4095] {
            assert!(may_be_cut(&prompt, tokens), "{tokens}");
        }
        assert!(!may_be_cut(&prompt, 2400));
        assert!(!may_be_cut(&prompt, 0));
    }
}
