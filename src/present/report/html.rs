//! Markup in which text cannot become markup: tags are constants, and all else is escaped.

use crate::present::text::inert;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Add, AddAssign};

#[derive(Default)]
pub struct Html(String);

pub fn text(text: impl AsRef<str>) -> Html {
    let safe = inert(text.as_ref()).replace('&', "&amp;").replace('<', "&lt;");
    Html(safe.replace('>', "&gt;").replace('"', "&quot;"))
}

/// `tag` may go on with attributes, as in `p class=note`.
pub fn element(tag: &'static str, Html(content): Html) -> Html {
    let name = tag.split(' ').next().unwrap_or(tag);
    Html(format!("<{tag}>{content}</{name}>"))
}

/// An element whose style sheet reads `share`, from 0 to 1, as `--share`.
pub fn scaled(tag: &'static str, share: f64, content: Html) -> Html {
    let style = format!(" style=\"--share:{:.4}\">", share.clamp(0.0, 1.0));
    Html(element(tag, content).0.replacen('>', &style, 1))
}

/// A drawing from the plotting library, which escapes its own text.
pub fn drawing(svg: String) -> Html {
    Html(svg)
}

pub fn paragraph(words: impl AsRef<str>) -> Html {
    element("p", text(words))
}

pub fn note(words: impl AsRef<str>) -> Html {
    element("p class=note", text(words))
}

/// What stands behind the figures of a section. Its frame and its label say which.
#[derive(Clone, Copy)]
pub enum Standing {
    Guaranteed,
    Measured,
    Plain,
}

pub fn section(standing: Standing, heading: &str, content: Html) -> Html {
    let label = |words| element("span class=standing", text(words));
    let (tag, label) = match standing {
        Standing::Guaranteed => ("section class=guaranteed", label("Certified")),
        Standing::Measured => ("section class=measured", label("Measured, not guaranteed")),
        Standing::Plain => ("section", Html::default()),
    };
    element(tag, element("h2", text(heading) + text(" ") + label) + content) + Html("\n".into())
}

/// A large figure, and what it is.
pub fn card(figure: String, meaning: impl AsRef<str>) -> Html {
    element("div", element("strong", text(figure)) + text(meaning))
}

/// Figures in columns. Each line has a name and then its cells.
pub fn table<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    lines: impl IntoIterator<Item = (String, Vec<Html>)>,
) -> Html {
    let head = headings.into_iter().map(|words| element("th", text(words))).collect();
    let line = |(name, cells): (String, Vec<Html>)| {
        let cells = cells.into_iter().map(|cell| element("td", cell)).collect();
        element("tr", element("th", text(name)) + cells)
    };
    let lines = element("thead", element("tr", head)) + lines.into_iter().map(line).collect();
    element("div class=scroll", element("table class=figures", lines))
}

/// A chart or a table, with a title and a word on how to read it.
pub fn figure(title: &str, content: Html, caption: impl AsRef<str>) -> Html {
    element("figure", element("h3", text(title)) + content + element("figcaption", text(caption)))
}

/// Lines of a name and a value.
pub fn facts(lines: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> Html {
    let line =
        |(name, value)| element("tr", element("th", text(name)) + element("td", text(value)));
    element("table class=facts", lines.into_iter().map(line).collect())
}

/// The whole page. Its policy lets it load nothing and run nothing.
pub fn document(model_name: &str, body: Html) -> String {
    let title = element("title", text(format!("Certificate of {model_name}"))).0;
    let style = include_str!("style.css");
    let header = element("p", text("certinet model report")) + element("h1", text(model_name));
    let main = element("main", element("header", header) + body).0;
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         {title}\n<style>\n{style}</style>\n</head>\n<body>\n{main}\n</body>\n</html>\n"
    )
}

impl AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl Add for Html {
    type Output = Self;

    fn add(mut self, more: Self) -> Self {
        self += more;
        self
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), Self::add)
    }
}
