//! The fuzzy match by which the queue and the pickers are filtered.

const ITEMS_A_THREAD: usize = 20_000;
const MOST_THREADS: usize = 4;

/// Indexes of the `items` that match, best first.
pub fn matching(query: &str, items: &[&str]) -> impl Iterator<Item = usize> + use<> {
    let threads = (1 + items.len() / ITEMS_A_THREAD).min(MOST_THREADS);
    let mut matcher = frizbee::Matcher::from_query(query, &frizbee::Config::default());
    let matches = matcher.match_list_parallel(items, threads);
    matches.into_iter().map(|found| found.index as usize)
}
