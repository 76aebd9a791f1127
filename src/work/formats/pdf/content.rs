//! A page's drawing, cut down to its text.
//!
//! The extractor skips the `'` and `"` operators, loses the place and fonts of nested forms, and
//! panics on colours that it does not know. So it is given none of those.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Object, ObjectId, Stream};

use super::objects::{PdfFile, ancestors, array_at, dictionary_at};

/// A form may draw itself, so forms nest only this deep.
const MOST_DEPTH: usize = 16;

/// A page's text as one stream, with no forms.
pub struct Flattened {
    pub content: Vec<u8>,
    /// The fonts that the content names.
    pub fonts: Dictionary,
    pub graphics: Graphics,
}

/// What a page draws besides text.
#[derive(Default)]
pub struct Graphics {
    pub has_images: bool,
    pub has_drawings: bool,
}

pub fn flatten(pdf: &PdfFile, page: ObjectId) -> Result<Flattened> {
    let resources = ancestors(pdf, pdf.get_dictionary(page)?)
        .find_map(|node| dictionary_at(pdf, node, b"Resources"));
    let mut content = Vec::new();
    for stream in pdf.get_page_contents(page) {
        content.extend(unpacked(pdf.get_object(stream)?.as_stream()?)?);
        content.push(b'\n');
    }
    let mut flattener = Flattener {
        pdf,
        operations: Vec::new(),
        fonts: Dictionary::new(),
        font_names: HashMap::default(),
        graphics: Graphics::default(),
    };
    flattener.add(&content, resources.unwrap_or(&Dictionary::new()), 0)?;
    let Flattener {
        operations,
        fonts,
        graphics,
        ..
    } = flattener;
    Ok(Flattened {
        content: Content { operations }.encode()?,
        fonts,
        graphics,
    })
}

fn unpacked(stream: &Stream) -> Result<Vec<u8>> {
    if stream.filters().is_ok_and(|filters| !filters.is_empty()) {
        return Ok(stream.decompressed_content()?);
    }
    Ok(stream.content.clone())
}

struct Flattener<'a> {
    pdf: &'a PdfFile,
    operations: Vec<Operation>,
    fonts: Dictionary,
    /// Our name for each font, by where the file keeps it. Two forms may use one name for different fonts.
    font_names: HashMap<*const Object, String>,
    graphics: Graphics,
}

impl Flattener<'_> {
    fn push(&mut self, operator: &str, operands: &[Object]) {
        self.operations
            .push(Operation::new(operator, operands.to_vec()));
    }

    /// Adds the content of the page, or of a form at this depth.
    fn add(&mut self, content: &[u8], resources: &Dictionary, depth: usize) -> Result<()> {
        ensure!(depth < MOST_DEPTH, "its forms nest too deeply");
        let pdf = self.pdf;
        let resource = |kind: &[u8], name: &Object| {
            let of_kind = dictionary_at(pdf, resources, kind)?;
            of_kind.get_deref(name.as_name().ok()?, pdf).ok()
        };
        for operation in Content::decode_strict(content)?.operations {
            match (operation.operator.as_str(), &operation.operands[..]) {
                ("Tf", [name, size]) => {
                    let font = resource(b"Font", name).context("a font is missing")?;
                    self.set_font(font, size);
                }
                ("'" | "\"", [spacing @ .., text]) => self.show_on_next_line(spacing, text),
                ("Do", [name]) => {
                    let object =
                        resource(b"XObject", name).context("an image or form is missing")?;
                    self.draw_object(object.as_stream()?, resources, depth)?;
                }
                ("BI", _) => self.graphics.has_images = true,
                ("m" | "re" | "sh", _) => self.graphics.has_drawings = true,
                ("BT" | "ET" | "q" | "Q" | "cm", _) => self.operations.push(operation),
                (operator, _) if operator.starts_with('T') => self.operations.push(operation),
                _ => {}
            }
        }
        Ok(())
    }

    fn set_font(&mut self, font: &Object, size: &Object) {
        let count = self.font_names.len();
        let name = self
            .font_names
            .entry(std::ptr::from_ref(font))
            .or_insert_with(|| format!("F{count}"));
        if !self.fonts.has(name.as_bytes()) {
            self.fonts.set(name.as_str(), font.clone());
        }
        let operands = [name.as_str().into(), size.clone()];
        self.push("Tf", &operands);
    }

    /// Spells out `'`, and `"`, which first sets the spacing of words and of characters.
    fn show_on_next_line(&mut self, spacing: &[Object], text: &Object) {
        for (operator, amount) in ["Tw", "Tc"].into_iter().zip(spacing.chunks(1)) {
            self.push(operator, amount);
        }
        self.push("T*", &[]);
        self.push("Tj", std::slice::from_ref(text));
    }

    /// Puts a form's content in the place of the form. Any other object is an image.
    fn draw_object(&mut self, object: &Stream, resources: &Dictionary, depth: usize) -> Result<()> {
        let subtype = object.dict.get(b"Subtype").and_then(Object::as_name);
        if !subtype.is_ok_and(|subtype| subtype == b"Form") {
            self.graphics.has_images = true;
            return Ok(());
        }
        self.push("q", &[]);
        if let Some(matrix) = array_at(self.pdf, &object.dict, b"Matrix") {
            self.push("cm", matrix);
        }
        let own_resources = dictionary_at(self.pdf, &object.dict, b"Resources");
        self.add(
            &unpacked(object)?,
            own_resources.unwrap_or(resources),
            depth + 1,
        )?;
        self.push("Q", &[]);
        Ok(())
    }
}
