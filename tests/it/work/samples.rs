//! A small, awkward file in each text format.

pub const TEXT: &str = "# Terms\n\nThe fee is 12 € a month.\n\tGröße: naïve café\nlast line";

pub const JSON: &str = r#"{
  "title": "Caf\u00e9 \/ Größe",
  "cart": {
    "items_one": "{{count}} \"item\"",
    "items_other": "{{count}} items\n",
    "steps": ["one", "two \ud83d\ude00"]
  },
  "empty": "",
  "limit": 5
}
"#;

pub const ARB: &str = r#"{
  "@@locale": "de",
  "hello": "Grüß dich, {name}",
  "@hello": {"description": "A greeting", "x-maxLength": 20},
  "bye": "Tschüss"
}
"#;

pub const PO: &str = r#"msgid ""
msgstr ""
"Language: pl\n"
"Plural-Forms: nplurals=3; plural=n==1?0:n<5?1:2;\n"

#. On the button
#: cart.py:3
#, python-format, fuzzy
msgctxt "verb"
msgid "Pay %s"
msgstr ""
"Größe \"%s\" "
"now\n"

msgid "file"
msgid_plural "files"
msgstr[0] "plik"
msgstr[1] "pliki"
msgstr[2] ""

#~ msgid "old"
#~ msgstr "stary"
"#;

pub const XLIFF_1: &str = r#"<?xml version="1.0"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file original="app" source-language="en" target-language="de"><body>
    <trans-unit id="a" maxwidth="30" size-unit="char">
      <source>Tom &amp; <g id="1">Jerry</g></source>
      <target state="translated">Tom &#38; <g id="1">Jörg</g><x id="2"/></target>
      <note>A title</note>
    </trans-unit>
    <trans-unit id="b"><source>Less</source><target><![CDATA[a < b]]></target></trans-unit>
    <trans-unit id="c"><source>Shut</source><target/></trans-unit>
    <trans-unit id="d">
      <source>Absent</source>
    </trans-unit>
  </body></file>
</xliff>
"#;

pub const XLIFF_2: &str = r#"<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="fr">
  <file id="f">
    <unit id="one"><notes><note>Short</note></notes>
      <segment state="final"><source>Hi <ph id="1"/></source><target>Salut à <ph id="1"/></target></segment>
    </unit>
    <unit id="two">
      <segment><source>First.</source><target>Première.</target></segment>
      <ignorable><source> </source></ignorable>
      <segment><source>Second.</source></segment>
    </unit>
  </file>
</xliff>
"#;

pub const ANDROID: &str = r#"<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- Above the list -->
    <string name="hello">It\'s   <xliff:g id="who">%1$s</xliff:g> &amp;
        <b>Größe</b>\u2026</string>
    <string name="spaced">"  two  "</string> <!-- Keep the blanks -->
    <string name="html"><![CDATA[<a href=\"x\">link</a>]]></string>
    <string name="none"/>
    <plurals name="files">
        <item quantity="one">%d Datei</item>
        <item quantity="other">%d Dateien</item>
    </plurals>
    <string-array name="days">
        <item>Mo</item>
    </string-array>
</resources>
"#;

pub const CSV: &str = "Report 2024\n\nName;Größe;Betrag\n\"Doe; \"\"J\"\"\";;1.234,50\nRoe;\"a\nb\";-7,00\nPoe;c;3,10\n";

pub const DIFF: &str = "\
diff --git a/src/app.py b/src/app.py
index 1111111..2222222 100644
--- a/src/app.py
+++ b/src/app.py
@@ -10,4 +10,4 @@ def total():
 first = 1
-second = 2
+second = 3
 third = second
--- dashes
+++ pluses
\\ No newline at end of file
diff --git a/old name.txt b/new name.txt
similarity index 100%
rename from old name.txt
rename to new name.txt
diff --git \"a/l\\303\\266go.png\" \"b/l\\303\\266go.png\"
new file mode 100644
Binary files /dev/null and \"b/l\\303\\266go.png\" differ
";

pub const EDITABLE: [(&str, &str); 9] = [
    ("a.md", TEXT),
    ("a.json", JSON),
    ("a.arb", ARB),
    ("a.po", PO),
    ("a.xlf", XLIFF_1),
    ("b.xliff", XLIFF_2),
    ("a.xml", ANDROID),
    ("a.csv", CSV),
    ("a.tsv", "name\tsize\n\"Yes\", she said\t1,5\nGröße\t2\n"),
];
