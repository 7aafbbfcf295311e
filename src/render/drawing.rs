//! Lays out the drawing of what the work builds. The template writes the SVG, and so escapes its texts.

use layout::core::base::Orientation::TopToBottom;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use crate::base::{join, shorten};
use crate::grade::Report;
use crate::scenario::DrawnBox;

/// In pixels, for the page's 12-pixel monospaced font.
const COLUMN: f64 = 7.3;
const LINE: f64 = 16.0;
const MARGIN: f64 = 8.0;

/// The boxes of the resources that a failure names are marked.
pub fn view(report: &Report) -> Option<Json> {
    let drawing = report.drawing.as_ref().filter(|it| !it.boxes.is_empty())?;
    let labels = Vec::from_iter(drawing.boxes.iter().map(label));
    let mut graph = VisualGraph::new(TopToBottom);
    let nodes = Vec::from_iter(labels.iter().map(|lines| {
        let widest = lines.iter().map(|it| it.width()).max().unwrap_or(0);
        let size = Point::new((widest + 2) as f64 * COLUMN, lines.len() as f64 * LINE)
            .add(Point::splat(2.0 * MARGIN));
        graph.add_node(Element::create(
            ShapeKind::new_box(""),
            StyleAttr::simple(),
            TopToBottom,
            size,
        ))
    }));
    for (from, to) in &drawing.arrows {
        graph.add_edge(Arrow::simple(""), *nodes.get(*from)?, *nodes.get(*to)?);
    }
    let mut arrows = ArrowPaths(Vec::new());
    graph.do_it(false, false, false, &mut arrows);

    let failures = report
        .steps
        .iter()
        .filter(|it| it.started)
        .flat_map(|it| it.failures());
    let said = join(failures.map(|(check, _)| check.outcome.message()), "\n");
    let boxes = drawing
        .boxes
        .iter()
        .zip(&labels)
        .zip(&nodes)
        .map(|((it, lines), node)| {
            let (corner, size) = (graph.pos(*node).bbox(false).0, graph.pos(*node).size(false));
            json!({
                "address": it.address,
                "lines": lines,
                "is_failing": names(&said, &it.address),
                "place": ([corner.x, corner.y, size.x, size.y].map(f64::round)),
            })
        });
    let far_corners = Vec::from_iter(graph.iter_nodes().map(|it| graph.pos(it).bbox(true).1));
    let extent = |side: fn(&Point) -> f64| far_corners.iter().map(side).fold(0.0, f64::max).round();
    Some(json!({
        "title": tr!("What the work builds"),
        "width": extent(|it| it.x),
        "height": extent(|it| it.y),
        "boxes": boxes.collect::<Json>(),
        "arrows": arrows.0,
    }))
}

/// The module, the resource and the details, each on its line.
fn label(DrawnBox { address, details }: &DrawnBox) -> Vec<String> {
    let module = regex::regex!(r#"^(module\.[\w-]+(\[[^\]]*\])?\.)*"#).find(address);
    let (module, own) = address.split_at(module.map_or(0, |it| it.end()));
    let lines = [module.trim_end_matches('.'), own, details]
        .into_iter()
        .filter(|it| !it.is_empty());
    lines.map(|it| shorten(it, 44)).collect()
}

/// `a.b` is not named by `a.bc`, by `a.b[0]` or by `module.m.a.b`.
fn names(text: &str, address: &str) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || "_-".contains(it);
    text.match_indices(address).any(|(at, _)| {
        !text[..at].ends_with(|it| is_in_name(it) || it == '.')
            && !text[at + address.len()..].starts_with(|it| is_in_name(it) || it == '[')
    })
}

/// Keeps the curve of each arrow, and whether its head is at its start.
struct ArrowPaths(Vec<(String, bool)>);

impl RenderBackend for ArrowPaths {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let spelled = |it: Point| format!("{:.0} {:.0}", it.x, it.y);
        let parts = path.iter().enumerate().map(|(index, (a, b))| {
            match (index, spelled(*a), spelled(*b)) {
                (0, a, b) => format!("M {a} C {b}"),
                (1, a, b) => format!("{a} {b}"),
                (_, a, b) => format!("S {a} {b}"),
            }
        });
        self.0.push((join(parts, " "), heads.0));
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
