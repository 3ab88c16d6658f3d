// The images of an untrusted notebook that the page may show: embedded, and in a raster format.
const IMAGE_TYPES = ["png", "jpeg", "gif", "webp", "bmp"];

export const IMAGE_URL = new RegExp(`^data:image/(${IMAGE_TYPES.join("|")});base64,`);

/** Return a data URL for the image in a notebook's MIME bundle, or undefined if it has none. */
export function getImageUrl(bundle) {
  const type = IMAGE_TYPES.find((each) => bundle?.[`image/${each}`]);
  const lines = [bundle?.[`image/${type}`]].flat().filter((line) => typeof line === "string");
  return type && `data:image/${type};base64,${lines.join("")}`;
}
