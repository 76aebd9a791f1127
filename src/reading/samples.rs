//! Small packets for the tests of readings and their screen.

use std::sync::Arc;

use super::draft::Draft;
use super::loaded::Loaded;
use super::state::Reading;
use crate::packet::{File, Finding, Packet, Place, Review, digest};
use crate::work::Position;

pub const FIRST_LINE: Position = Position {
    document: 0,
    segment: 0,
};

pub fn finding(id: &str, file: &str, quote: &str) -> Finding {
    let place = Place {
        file: Some(file.into()),
        quote: Some(quote.into()),
        ..Place::default()
    };
    Finding {
        id: id.into(),
        lens: "check".into(),
        says: "This is wrong".into(),
        at: Some(place),
        ..Finding::default()
    }
}

/// Each of `files` is a name and a text.
pub fn packet(files: &[(&str, &str)], findings: Vec<Finding>) -> Packet {
    let files: Vec<_> = files
        .iter()
        .map(|&(name, text)| File::new(name, text.to_owned()))
        .collect();
    Packet {
        digest: digest(&files),
        files,
        reviews: vec![Review {
            findings,
            ..Review::default()
        }],
        current: vec![0],
        editable: true,
        ..Packet::default()
    }
}

pub fn reading(packet: Packet) -> Reading {
    let draft = Draft::default();
    let loaded = Loaded::read(Arc::new(packet), &draft.replaced);
    Reading::new(Arc::new(loaded), Arc::new(draft))
}
