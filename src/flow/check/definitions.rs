//! Faults in the tables that define lenses, models and webhooks.

use super::Checker;
use super::Part::{self, Item, Key};
use crate::flow::fault::nearest;
use crate::flow::{BUILT_IN_LENSES, LensDef, Webhook};

impl Checker<'_> {
    pub(super) fn definitions(&mut self) {
        let service = self.service;
        for (name, lens) in &service.lens {
            self.lens(name, lens);
        }
        for (name, model) in &service.models {
            let at = |key| [Key("models"), Key(name), Key(key)];
            self.address(&at("url"), model.url.as_deref());
            self.variable(&at("key_env"), model.key_env.as_deref());
            self.in_range(&at("input_usd"), model.input_usd, None);
            self.in_range(&at("output_usd"), model.output_usd, None);
        }
        for (index, webhook) in service.webhooks.iter().enumerate() {
            let at = |key| [Key("webhook"), Item(index), Key(key)];
            self.address(&at("url"), Some(&webhook.url));
            self.variable(&at("secret_env"), Some(&webhook.secret_env));
            for event in webhook
                .events
                .iter()
                .filter(|event| !Webhook::EVENTS.contains(&event.as_str()))
            {
                let fix = format!("use any of: {}", Webhook::EVENTS.join(", "));
                self.error(
                    &at("events"),
                    "unknown_event",
                    format!("no webhook is sent for `{event}`"),
                    fix,
                );
            }
        }
    }

    fn lens(&mut self, name: &str, lens: &LensDef) {
        let table = [Key("lens"), Key(name)];
        let at = |key| [Key("lens"), Key(name), Key(key)];
        if [
            lens.ask.is_some(),
            !lens.run.is_empty(),
            lens.builtin.is_some(),
        ]
        .iter()
        .filter(|&&is| is)
        .count()
            > 1
        {
            let says = format!("the lens `{name}` is more than one kind of lens");
            self.error(
                &table,
                "conflicting_keys",
                says,
                "keep one of `ask`, `run` and `builtin`",
            );
        }
        if let Some(unknown) = lens
            .builtin
            .as_deref()
            .filter(|builtin| !BUILT_IN_LENSES.contains(builtin))
        {
            let fix = format!("use one of: {}", BUILT_IN_LENSES.join(", "));
            self.error(
                &at("builtin"),
                "unknown_lens",
                format!("`{unknown}` is not a built-in lens"),
                fix,
            );
        }
        self.in_range(&at("threshold"), lens.threshold, Some(1.0));
        self.in_range(&at("ratio"), lens.ratio, None);

        let listed = || self.service.steps.iter().flat_map(|step| step.lens_names());
        let suits =
            BUILT_IN_LENSES.contains(&name) && self.service.steps.iter().any(|step| step.builtin);
        if !suits && !listed().any(|listed| listed == name) {
            let listed: Vec<_> = listed().collect();
            let fix = match nearest(name, listed.iter().map(String::as_str)) {
                Some(meant) => format!("a step lists `{meant}`; spell the two alike"),
                None => "add it to a step's `lenses`, or remove it".into(),
            };
            self.error(
                &table,
                "unused_lens",
                format!("no step runs the lens `{name}`"),
                fix,
            )
            .is_warning = true;
        }
    }

    fn address(&mut self, path: &[Part], address: Option<&str>) {
        let is_http = |address| {
            url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        };
        if let Some(address) = address.filter(|address| !is_http(address)) {
            self.error(
                path,
                "bad_url",
                format!("`{address}` is not a web address"),
                "start it with https://",
            );
        }
    }

    fn variable(&mut self, path: &[Part], name: Option<&str>) {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if name.is_some_and(|name| !is_name(name) || name.starts_with("whsec_")) {
            let fix =
                "put the secret in an environment variable, and only that variable's name here";
            self.error(
                path,
                "bad_variable",
                "this is not the name of an environment variable",
                fix,
            );
        }
    }
}
