//! A page's drawing, cut down to its text. The extractor skips the `'` and `"` operators, loses the place and
//! fonts of nested forms, and panics on colours that it does not know, so it is given none of those.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId, Stream};

use super::{ancestors, entry};

#[derive(Default)]
pub struct Flattened {
    operations: Vec<Operation>,
    fonts: Dictionary,
    /// Our name for each font, by where the document keeps it.
    names: HashMap<*const Object, String>,
    pub images: bool,
    pub drawings: bool,
}

pub fn flatten(pdf: &Pdf, page: ObjectId) -> Result<Flattened> {
    let resources =
        ancestors(pdf, pdf.get_dictionary(page)?).find_map(|node| entry(pdf, node, b"Resources"));
    let mut content = Vec::new();
    for stream in pdf.get_page_contents(page) {
        content.extend(unpacked(pdf.get_object(stream)?.as_stream()?)?);
        content.push(b'\n');
    }
    let mut flattened = Flattened::default();
    flattened.add(pdf, &content, resources.unwrap_or(&Dictionary::new()), 0)?;
    Ok(flattened)
}

fn unpacked(stream: &Stream) -> Result<Vec<u8>> {
    let packed = stream.filters().is_ok_and(|filters| !filters.is_empty());
    Ok(if packed {
        stream.decompressed_content()?
    } else {
        stream.content.clone()
    })
}

impl Flattened {
    /// The content, and the fonts that it names.
    pub fn take_text(&mut self) -> Result<(Vec<u8>, Dictionary)> {
        let content = Content {
            operations: std::mem::take(&mut self.operations),
        };
        Ok((content.encode()?, std::mem::take(&mut self.fonts)))
    }

    fn push(&mut self, operator: &str, operands: &[Object]) {
        self.operations
            .push(Operation::new(operator, operands.to_vec()));
    }

    fn add(
        &mut self,
        pdf: &Pdf,
        content: &[u8],
        resources: &Dictionary,
        depth: usize,
    ) -> Result<()> {
        ensure!(depth < 16, "its forms nest too deeply");
        let resource = |kind: &[u8], name: &Object| {
            entry(pdf, resources, kind)?
                .get_deref(name.as_name().ok()?, pdf)
                .ok()
        };
        for operation in Content::decode_strict(content)?.operations {
            match (operation.operator.as_str(), &operation.operands[..]) {
                ("Tf", [name, size]) => {
                    let (font, fresh) = (
                        resource(b"Font", name).context("a font is missing")?,
                        format!("F{}", self.names.len()),
                    );
                    let name = self
                        .names
                        .entry(std::ptr::from_ref(font))
                        .or_insert(fresh)
                        .clone();
                    if !self.fonts.has(name.as_bytes()) {
                        self.fonts.set(name.as_str(), font.clone());
                    }
                    self.push("Tf", &[name.as_str().into(), size.clone()]);
                }
                ("'" | "\"", [spacing @ .., text]) => {
                    for (operator, amount) in ["Tw", "Tc"].into_iter().zip(spacing.chunks(1)) {
                        self.push(operator, amount);
                    }
                    self.push("T*", &[]);
                    self.push("Tj", std::slice::from_ref(text));
                }
                ("Do", [name]) => {
                    let object = resource(b"XObject", name)
                        .context("an image or form is missing")?
                        .as_stream()?;
                    if object
                        .dict
                        .get(b"Subtype")
                        .and_then(Object::as_name)
                        .is_ok_and(|kind| kind == b"Form")
                    {
                        self.push("q", &[]);
                        if let Ok(matrix) = object
                            .dict
                            .get_deref(b"Matrix", pdf)
                            .and_then(Object::as_array)
                        {
                            self.push("cm", matrix);
                        }
                        let own = entry(pdf, &object.dict, b"Resources");
                        self.add(pdf, &unpacked(object)?, own.unwrap_or(resources), depth + 1)?;
                        self.push("Q", &[]);
                    } else {
                        self.images = true;
                    }
                }
                ("BI", _) => self.images = true,
                ("m" | "re" | "sh", _) => self.drawings = true,
                ("BT" | "ET" | "q" | "Q" | "cm", _) => self.operations.push(operation),
                (operator, _) if operator.starts_with('T') => self.operations.push(operation),
                _ => {}
            }
        }
        Ok(())
    }
}
