//! A job's AI spending.

pub struct Purse;

impl Purse {
    pub async fn settled(&self) {}
}
