use serde_json::json;
use signoff::packet::Verdict;

use super::Team;
use crate::support::Home;

#[test]
fn an_empty_list_says_how_to_fill_it() {
    let home = Home::new();
    assert_eq!(
        home.run(&["jobs"]).exits(0).says("signoff submit").stdout,
        ""
    );
    assert_eq!(home.ok(&["jobs", "--json"]), "[]");
    home.run(&["jobs", "--state", "asleep"])
        .exits(2)
        .says("returned");
}

#[test]
fn each_job_is_listed_as_the_service_gives_it() {
    let team = Team::new();
    let [done, waiting] = ["one", "two"].map(|text| team.queue(text).task.job);
    team.decide(&done, Verdict::Pass, &[]);
    let listed = team.home.run(&["jobs", "--json"]).exits(0).json();
    let listed = listed.as_array().unwrap();
    assert!(
        listed.len() == 2
            && listed.contains(&team.job(&done))
            && listed.contains(&team.job(&waiting))
    );
    let table = team.home.ok(&["jobs", "--state", "done"]);
    assert!(
        table.contains(team.job(&done)["record"].as_str().unwrap())
            && !table.contains(waiting.as_str()),
        "{table}"
    );
}

#[test]
fn a_list_longer_than_a_page_is_whole() {
    let home = Home::new();
    let orders: String = (0..520)
        .map(|n| {
            format!(
                "{}\n",
                json!({"files": [{"name": "a.txt", "text": n.to_string()}]})
            )
        })
        .collect();
    let submitted = home
        .run_with_input(&["submit", "--order", "-"], orders)
        .exits(0)
        .stdout;
    let mut submitted: Vec<_> = submitted.lines().collect();
    let table = home.ok(&["jobs"]);
    let mut listed: Vec<_> = table
        .lines()
        .skip(1)
        .map(|row| row.split(' ').next().unwrap())
        .collect();
    submitted.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, submitted);
    assert_eq!(
        home.run(&["jobs", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        520
    );
}

#[test]
fn a_title_cannot_act_on_the_terminal() {
    let home = Home::new();
    let title = "a\x1b[2Jb\u{202e}c\u{9b}d";
    home.run_with_input(&["submit", "-", "--title", title], "text")
        .exits(0);
    let table = home.ok(&["jobs"]);
    let json = home.run(&["jobs", "--json"]);
    for printed in [&table, &json.stdout] {
        assert!(
            !printed.contains(['\x1b', '\u{202e}', '\u{9b}']),
            "{printed:?}"
        );
    }
    assert!(table.contains("a␛[2Jb‹RLO›c"), "{table}");
    assert_eq!(json.json()[0]["title"], title);
}
