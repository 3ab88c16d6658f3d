// Shows the plots among a code cell's saved outputs. The file is untrusted, so only embedded raster
// images are used, and none of its HTML enters the page.
import { element } from "../dom.js";
import { getImageUrl, IMAGE_URL } from "../images.js";

function findImages(output) {
  const url = getImageUrl(output?.data);
  if (url) return [{ src: url, alt: "" }];
  const html = [output?.data?.["text/html"]].flat().filter((line) => typeof line === "string");
  const { images } = new DOMParser().parseFromString(html.join(""), "text/html");
  return [...images]
    .map((image) => ({ src: image.getAttribute("src"), alt: image.alt }))
    .filter(({ src }) => IMAGE_URL.test(src));
}

/** Return an element with the images in `outputs`, or null if there are none. */
export function renderSavedPlots(outputs) {
  const images = outputs
    .flatMap(findImages)
    .map(({ src, alt }) => Object.assign(element("img"), { src, alt: alt || "A saved plot" }));
  if (!images.length) return null;
  return element("div", "saved-plots", element("small", "", "Saved in the file"), ...images);
}
