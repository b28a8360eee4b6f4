//! The pages of the manual that the dashboard's warnings lead to, rendered from `docs/`.
//!
//! They are built in, so an operator needs no internet to read them, and reads those of the release
//! that is running. Each keeps its file's name, so the links between them work as they are written.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

/// The name and Markdown of each.
const PAGES: &[(&str, &str)] = &[
    ("concepts.md", include_str!("../../../../docs/concepts.md")),
    ("dashboard.md", include_str!("../../../../docs/dashboard.md")),
    ("limits.md", include_str!("../../../../docs/limits.md")),
    ("monitoring.md", include_str!("../../../../docs/monitoring.md")),
    ("operations.md", include_str!("../../../../docs/operations.md")),
    ("sale.md", include_str!("../../../../docs/sale.md")),
];
const FRAME: &str = include_str!("manual.html");

/// The page of that name as HTML, if it is built in.
pub fn page(wanted: &str) -> Option<String> {
    let (name, markdown) = PAGES.iter().find(|(name, _)| *name == wanted)?;
    let title = name.trim_end_matches(".md");
    Some(FRAME.replace("<!-- title -->", title).replace("<!-- page -->", &render(markdown)))
}

fn render(markdown: &str) -> String {
    let mut events = Vec::from_iter(Parser::new_ext(markdown, Options::ENABLE_TABLES));
    add_anchors(&mut events);
    drop_dead_links(&mut events);
    let mut page = String::new();
    html::push_html(&mut page, events.into_iter());
    page
}

/// Gives each heading the id that GitHub would, which is what the manual's links are written for.
fn add_anchors(events: &mut [Event<'_>]) {
    let mut anchor = String::new();
    // Backwards, so that a heading's words have been seen by the time of its opening tag.
    for event in events.iter_mut().rev() {
        match event {
            Event::End(TagEnd::Heading(_)) => anchor.clear(),
            Event::Text(words) | Event::Code(words) => anchor.insert_str(0, words),
            Event::Start(Tag::Heading { id, .. }) => {
                anchor.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                *id = Some(anchor.to_lowercase().replace(' ', "-").into());
            }
            _ => {}
        }
    }
}

/// Leaves only the words of a link to anything that is not built in.
fn drop_dead_links(events: &mut Vec<Event<'_>>) {
    let mut is_served = false;
    events.retain(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            let file = dest_url.split('#').next().unwrap_or_default();
            is_served = file.is_empty() || PAGES.iter().any(|(name, _)| *name == file);
            is_served
        }
        Event::End(TagEnd::Link) => is_served,
        _ => true,
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_gets_the_anchor_that_links_use() {
        let page = render("Before.\n\n## A node's `http` routes\n\nAfter.");
        assert!(page.contains(r#"<h2 id="a-nodes-http-routes">"#), "{page}");
    }

    #[test]
    fn a_link_to_a_file_that_is_not_served_becomes_text() {
        assert_eq!(
            render("[a](#here) [b](../deploy/alerts.yml) [c](sale.md#the-drop)"),
            "<p><a href=\"#here\">a</a> b <a href=\"sale.md#the-drop\">c</a></p>\n"
        );
    }
}
