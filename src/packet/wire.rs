//! What the types of the wire format share.

use serde::de::DeserializeOwned;

/// Fields that we do not know, kept as they came and in their order.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// For `skip_serializing_if`: a flag that is not set is left out.
pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// Takes out the last of `fields`, if it has this name and is a `T`.
pub fn take_last_field<T: DeserializeOwned>(fields: &mut Extra, name: &str) -> Option<T> {
    let (last_name, value) = fields.iter().next_back()?;
    if last_name != name {
        return None;
    }
    let typed = T::deserialize(value).ok()?;
    fields.shift_remove(name);
    Some(typed)
}
