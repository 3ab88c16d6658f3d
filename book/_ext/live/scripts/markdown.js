// Renders a notebook's text. It is a bundle of its own, for assignments.
// HTML stays text, and only embedded images are shown, because the notebook may be anyone's.
import MarkdownIt from "markdown-it";
import { getImageUrl, IMAGE_URL } from "./images.js";

// Spaces lie inside both dollars or neither, and no digit follows, so "$2 or $5" is two prices.
const MATHS = /\$\$([^]+?)\$\$|\$(\s[^$]+\s|(?!\s)(?:\\[^]|[^\\$])+(?<!\s))\$(?!\d)/y;

const markdown = new MarkdownIt({ html: false });

/** Add an inline rule that calls `pushToken(state, match)` where the sticky `pattern` matches. */
function addInlineRule(name, pattern, pushToken) {
  markdown.inline.ruler.before("escape", name, (state, silent) => {
    pattern.lastIndex = state.pos;
    const match = pattern.exec(state.src);
    if (!match || pattern.lastIndex > state.posMax) return false;
    if (!silent) pushToken(state, match);
    state.pos += match[0].length;
    return true;
  });
}

addInlineRule("maths", MATHS, (state, [, displayTex, inlineTex]) => {
  state.push("maths", "", 0).content = displayTex ? `\\[${displayTex}\\]` : `\\(${inlineTex}\\)`;
});

markdown.renderer.rules.maths = (tokens, index) => {
  const { content } = tokens[index];
  const kind = content.startsWith("\\[") ? "math displayed" : "math";
  return `<span class="${kind}">${markdown.utils.escapeHtml(content)}</span>`;
};

// Markdown cannot set an image's size, so authors write this one HTML tag for a pasted image.
const IMAGE_TAG = /<img\s[^<>]*?src=["']((?:attachment|data):[^"'<>]+)["'][^<>]*>/y;

addInlineRule("image_tag", IMAGE_TAG, (state, [tag, src]) => {
  const token = state.push("image", "img", 0);
  token.attrSet("src", markdown.normalizeLink(src));
  token.content = tag.match(/\salt=(["'])(.*?)\1/)?.[2] ?? "";
  token.meta = { width: tag.match(/\swidth=["']?(\d+%?)/)?.[1] };
});

markdown.renderer.rules.image = (tokens, index, options, { attachments }) => {
  const { escapeHtml } = markdown.utils;
  const { content, meta } = tokens[index];
  const link = tokens[index].attrGet("src");
  const name = Object.keys(attachments).find(
    (each) => markdown.normalizeLink(`attachment:${each}`) === link,
  );
  const url = IMAGE_URL.test(link) ? link : getImageUrl(attachments[name]);
  const width = meta?.width ? ` width="${meta.width}"` : "";
  if (url) return `<img src="${escapeHtml(url)}" alt="${escapeHtml(content || "A pasted picture")}"${width}>`;
  const label = escapeHtml(content || "a picture");
  const reference = /^https?:/.test(link) ? `<a href="${escapeHtml(link)}" rel="noreferrer">${label}</a>` : label;
  return `<span class="omitted-image">[Not shown: ${reference}. The page shows only pasted pictures.]</span>`;
};

// A line of a displayed formula may start as a list item or a heading does.
const onOneLine = (text) =>
  text.replace(/^\$\$\n[^]*?\n\$\$/gm, (formula) => formula.replaceAll("\n", " "));

/** In a student's answer, a star is more likely to be a product than `emphasis`. */
window.renderMarkdown = (text, { emphasis = true, attachments = {} }) =>
  markdown[emphasis ? "enable" : "disable"]("emphasis").render(onOneLine(text), { attachments });
