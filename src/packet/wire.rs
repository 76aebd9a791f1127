//! What the types of the wire format share.

/// Fields that we do not know, kept as they came and in their order.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// For `skip_serializing_if`: a flag that is not set is left out.
pub fn is_false(flag: &bool) -> bool {
    !flag
}
