//! Works out which model a name means, where it is, and which key it may be sent.

use std::collections::BTreeMap;
use std::sync::Mutex;

use url::Url;

use super::connections::Connections;
use super::handle::Model;
use crate::flow::{ModelApi, ModelDef, Service};
use crate::lens::budget::{Account, Budget};
use crate::lens::failure::Failure;

/// What `jev` means. It is pinned, since `jev-latest` moves and a lens's statistics would move with it.
const PINNED_JEV: &str = "jev-1.14.0";
/// For a million tokens.
const JEV_INPUT_USD: f64 = 0.042;

type Environment = BTreeMap<String, String>;

/// Where an API is served and how its key is found, if a model's table does not say.
struct Vendor {
    key_variable: &'static str,
    url_variable: &'static str,
    base_url: &'static str,
    path: &'static str,
}

const TYPESAFE: Vendor = Vendor {
    key_variable: "TYPESAFE_API_KEY",
    url_variable: "TYPESAFE_BASE_URL",
    base_url: "https://api.typesafe.ai",
    path: "/v1/systemone",
};

const OPENAI: Vendor = Vendor {
    key_variable: "OPENAI_API_KEY",
    url_variable: "OPENAI_BASE_URL",
    base_url: "https://api.openai.com/v1",
    path: "/chat/completions",
};

/// The models that the settings define, and the connections to all models.
pub struct Models {
    /// The model for a lens or step whose service names none.
    default: Option<String>,
    defined: BTreeMap<String, ModelDef>,
    connections: Connections,
}

impl Models {
    pub fn new(default: Option<String>, defined: BTreeMap<String, ModelDef>) -> Self {
        Self {
            default,
            defined,
            connections: Connections::default(),
        }
    }

    /// The names of all the variables that may hold a model's key.
    pub fn key_variables<'a>(&'a self, service: &'a Service) -> impl Iterator<Item = &'a str> {
        let definitions = service.models.values().chain(self.defined.values());
        definitions
            .filter_map(|def| def.key_env.as_deref())
            .chain([TYPESAFE.key_variable, OPENAI.key_variable])
    }

    /// The model that is `named`, or else the service's, the settings', or Jev if its key is set.
    pub fn choose<'a>(
        &'a self,
        named: Option<&str>,
        service: &Service,
        environment: &Environment,
        budget: &'a dyn Budget,
    ) -> Result<Model<'a>, Failure> {
        let name = match named.or(service.model.as_deref()).or(self.default.as_deref()) {
            Some(name) => name,
            None if environment.contains_key(TYPESAFE.key_variable) => "jev",
            None => return Err("no model is set; name one with `model` in the service file or config.toml, or set TYPESAFE_API_KEY for Jev".into()),
        };
        let mut def = service
            .models
            .get(name)
            .or(self.defined.get(name))
            .cloned()
            .unwrap_or_default();
        let mut id = def.model.as_deref().unwrap_or(name);
        let api = def.api.unwrap_or_else(|| api_by_id(id));
        if api == ModelApi::Jev {
            def.input_usd = def.input_usd.or(Some(JEV_INPUT_USD));
            if id == "jev" {
                id = variable(environment, "TYPESAFE_DEFAULT_MODEL").unwrap_or(PINNED_JEV);
            }
        }
        let vendor = match api {
            ModelApi::Jev => &TYPESAFE,
            ModelApi::Openai => &OPENAI,
        };
        let model = Model {
            id: id.into(),
            api,
            key: vendor.key(name, &def, environment)?.map(Into::into),
            url: vendor.url(name, &def, environment)?,
            def,
            connections: &self.connections,
            account: Account::new(budget),
            answered_as: Mutex::default(),
        };
        if service.budget.is_some() && !model.is_priced() {
            let fix =
                format!("give input_usd and output_usd under [models.{name}], as 0 if it is free");
            return Err(
                format!("the budget cannot be kept without the model's prices; {fix}").into(),
            );
        }
        Ok(model)
    }
}

impl Vendor {
    /// The key for the model `name`, if it has one. A vendor's key goes only to the vendor, or to the
    /// address that the vendor's own variable gives.
    fn key<'a>(
        &self,
        name: &str,
        def: &ModelDef,
        environment: &'a Environment,
    ) -> Result<Option<&'a str>, String> {
        let unset = |key_variable: &str| {
            format!("the model {name} needs a key in {key_variable}, which is not set")
        };
        if let Some(key_variable) = &def.key_env {
            let key = variable(environment, key_variable).ok_or_else(|| unset(key_variable))?;
            return Ok(Some(key));
        }
        if def.url.is_some() {
            return Ok(None);
        }
        let key = variable(environment, self.key_variable);
        if key.is_none() && !environment.contains_key(self.url_variable) {
            return Err(format!(
                "{}; for a model elsewhere, give its url under [models.{name}]",
                unset(self.key_variable)
            ));
        }
        Ok(key)
    }

    fn url(&self, name: &str, def: &ModelDef, environment: &Environment) -> Result<Url, String> {
        let given = def
            .url
            .as_deref()
            .or_else(|| variable(environment, self.url_variable));
        let mut url = Url::parse(given.unwrap_or(self.base_url))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                format!("the url of the model {name} must start with http:// or https://")
            })?;
        // Some hosts give out the whole address, and not its base.
        let path = url.path().trim_end_matches('/');
        let base = path.strip_suffix(self.path).unwrap_or(path);
        url.set_path(&format!("{base}{}", self.path));
        Ok(url)
    }
}

fn api_by_id(id: &str) -> ModelApi {
    if id == "jev" || id.starts_with("jev-") {
        ModelApi::Jev
    } else {
        ModelApi::Openai
    }
}

fn variable<'a>(environment: &'a Environment, name: &str) -> Option<&'a str> {
    environment.get(name).map(|value| value.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_key_is_not_sent_to_an_address_from_a_table() {
        let environment = Environment::from([("OPENAI_API_KEY".into(), "made-up\n".into())]);
        assert_eq!(
            OPENAI.key("m", &ModelDef::default(), &environment),
            Ok(Some("made-up"))
        );
        let elsewhere = ModelDef {
            url: Some("http://127.0.0.1:1".into()),
            ..ModelDef::default()
        };
        assert_eq!(OPENAI.key("m", &elsewhere, &environment), Ok(None));
    }
}
