//! DOCX, XLSX and PDF files, built from their parts. The benchmarks use these too.

use std::io::{Cursor, Write};

use pdf_extract::{Dictionary, Object, Stream, dictionary};

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// From (kind, target); the ids are `r0`, `r1`…
fn relationships<'a>(links: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let link = |(id, (kind, target))| {
        format!(r#"<Relationship Id="r{id}" Type="{LINKS}/{kind}" Target="{target}"/>"#)
    };
    let links: String = links.into_iter().enumerate().map(link).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>"#
    )
}

/// `others` are (kind, content), such as a header's. Elements need no prefix.
pub fn docx(body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let part = |root: &str, content: &str| {
        format!(
            r#"<{root} xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{content}</{root}>"#
        )
    };
    let mut parts = vec![
        (
            "_rels/.rels".into(),
            relationships([("officeDocument", "word/document.xml".into())]),
        ),
        (
            "word/document.xml".into(),
            part("document", &format!("<body>{body}</body>")),
        ),
        (
            "word/_rels/document.xml.rels".into(),
            relationships(
                others
                    .iter()
                    .map(|(kind, _)| (*kind, format!("{kind}.xml"))),
            ),
        ),
    ];
    parts.extend(
        others
            .iter()
            .map(|(kind, content)| (format!("word/{kind}.xml"), part(kind, content))),
    );
    zip(&Vec::from_iter(
        parts
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str())),
    ))
}

/// Sheets are (attributes, rows). Style 1 is a percentage and style 2 a date. The comments are the first sheet's.
pub fn xlsx(sheets: &[(&str, &str)], comments: &str) -> Vec<u8> {
    let main = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main""#;
    let listed = sheets
        .iter()
        .enumerate()
        .map(|(id, (about, _))| format!(r#"<sheet {about} sheetId="{}" r:id="r{id}"/>"#, id + 1));
    let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="10"/><xf numFmtId="14"/></cellXfs>"#;
    let mut parts = vec![
        (
            "_rels/.rels".into(),
            relationships([("officeDocument", "xl/workbook.xml".into())]),
        ),
        (
            "xl/workbook.xml".into(),
            format!(
                r#"<workbook {main} xmlns:r="{LINKS}"><sheets>{}</sheets></workbook>"#,
                String::from_iter(listed)
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            relationships(
                (0..sheets.len()).map(|id| ("worksheet", format!("worksheets/{id}.xml"))),
            ),
        ),
        (
            "xl/styles.xml".into(),
            format!("<styleSheet {main}>{styles}</styleSheet>"),
        ),
        (
            "xl/worksheets/_rels/0.xml.rels".into(),
            relationships([("comments", "../comments1.xml".into())]),
        ),
        (
            "xl/comments1.xml".into(),
            format!("<comments {main}><commentList>{comments}</commentList></comments>"),
        ),
    ];
    let sheet = |rows| format!("<worksheet {main}><sheetData>{rows}</sheetData></worksheet>");
    parts.extend(
        sheets
            .iter()
            .enumerate()
            .map(|(id, (_, rows))| (format!("xl/worksheets/{id}.xml"), sheet(rows))),
    );
    zip(&Vec::from_iter(
        parts
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str())),
    ))
}

/// A page for each content, which may use the font `/F`, the image `/Image`, and `/Form`, which draws `form`.
pub fn pdf(contents: &[&str], form: &str, annotations: Vec<Dictionary>) -> Vec<u8> {
    let mut pdf = pdf_extract::Document::with_version("1.5");
    let stream = |about: Dictionary, content: &str| {
        let mut stream = Stream::new(about, content.into());
        stream.compress().unwrap();
        stream
    };
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding" };
    let image = pdf.add_object(stream(
        dictionary! { "Subtype" => "Image", "Width" => 1, "Height" => 1 },
        "x",
    ));
    let form = pdf.add_object(stream(dictionary! { "Subtype" => "Form" }, form));
    let resources = dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "Image" => image, "Form" => form } };
    let root = pdf.new_object_id();
    let mut annotations = Vec::from_iter(annotations.into_iter().map(Object::from));
    let page = |content: &&str| {
        let content = pdf.add_object(stream(Dictionary::new(), content));
        let annotations = std::mem::take(&mut annotations);
        pdf.add_object(
            dictionary! { "Type" => "Page", "Parent" => root, "Contents" => content, "Annots" => annotations },
        )
        .into()
    };
    let kids: Vec<Object> = contents.iter().map(page).collect();
    let bounds = [0, 0, 612, 792].map(Object::from).to_vec();
    let pages = dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "Resources" => resources, "MediaBox" => bounds };
    pdf.objects.insert(root, pages.into());
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => root });
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}
