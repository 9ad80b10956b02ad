// A line against the count of answers, with an optional band and a measured point.

import { svg } from "./dom.js";
import { number } from "./words.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [220, 58, 20, 14, 42];

/** A few round numbers that span the range, at least `finest` apart. */
function ticks(low, high, finest) {
  const rough = Math.max((high - low) / 4, finest);
  const step = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10(rough)))
    .find((each) => each >= rough);
  const last = Math.ceil(high / step - 1e-9);
  const first = Math.min(Math.floor(low / step + 1e-9), Math.max(last - 1, 0));
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, place) => (first + place) * step);
}

/** Points have `x` and `y`, and may have `low` and `high`. So may `measured`. */
export function chart(name, points, { format, floor, measured }) {
  const width = innerWidth < 560 ? 360 : 540; // so that its text keeps about its size
  const values = [...points, measured ?? {}].flatMap(({ y, low, high }) => [y, low, high]).filter(Number.isFinite);
  const xs = ticks(0, Math.max(points.at(-1).x, 10), 1);
  const ys = ticks(floor ?? Math.min(...values), Math.max(...values), 0.001);
  const across = (x) => LEFT + ((width - LEFT - RIGHT) * x) / xs.at(-1);
  const down = (y) => TOP + ((HEIGHT - TOP - BOTTOM) * (ys.at(-1) - y)) / (ys.at(-1) - ys[0]);
  const route = (some, part) => some.map((point) => `${across(point.x)},${down(point[part])}`).join(" ");
  const wording = ({ x, y, low, high }) =>
    `${format(y)}${low === undefined ? "" : ` (${format(low)} to ${format(high)})`} after ${number(x)} answers`;
  const dot = (style, point, r) =>
    svg(`circle.${style}`, { cx: across(point.x), cy: down(point.y), r }, svg("title", wording(point)));
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": `${name}: ${wording(points.at(-1))}` },
    ys.map((y) => [
      svg("path.rule", { d: `M${LEFT} ${down(y)}H${width - RIGHT}` }),
      svg("text", { x: LEFT - 8, y: down(y) + 4, "text-anchor": "end" }, format(y)),
    ]),
    xs.map((x) => svg("text", { x: across(x), y: HEIGHT - BOTTOM + 18, "text-anchor": "middle" }, number(x))),
    svg("text", { x: (width + LEFT - RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, "answers"),
    "low" in points[0] &&
      svg("polygon.band", { points: `${route(points, "high")} ${route(points.toReversed(), "low")}` }),
    svg("polyline.line", { points: route(points, "y") }),
    points.map((point) => dot("target", point, 6)),
    dot("now", points.at(-1), 3.5),
    measured && [
      svg("path.measured", { d: `M${across(measured.x)} ${down(measured.low)}V${down(measured.high)}` }),
      dot("measured", measured, 4),
    ],
  );
}
