// A picture's segments: which lies under a point, their borders and masks, and their hierarchy.

import { everything, url } from "../api.js";

const MOSTLY = 0.8;

function pixelsOf(picture, width, height) {
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(picture, 0, 0, width, height);
  return context.getImageData(0, 0, width, height).data;
}

export class Segments {
  /** The nodes are the leaves, then the composites; the last is the whole picture. */
  constructor(nodes, labelMap) {
    const { width, height } = labelMap;
    Object.assign(this, { nodes, width, height, root: nodes.length - 1 });
    this.labels = pixelsOf(labelMap, width, height).filter((_, byte) => byte % 4 === 0);
  }

  static async of(image) {
    const nodes = await everything(`images/${image}/segments`);
    const labelMap = Object.assign(new Image(), { src: url(`images/${image}/labels`) });
    await labelMap.decode();
    return new Segments(nodes, labelMap);
  }

  /** The larger one first. */
  children(node) {
    return this.nodes[node].children.toSorted((one, other) => this.nodes[other].area - this.nodes[one].area);
  }

  parent(node) {
    return this.nodes.find(({ children }) => children.includes(node))?.node ?? this.root;
  }

  /** The leaf at a point given in fractions, or null outside the picture. */
  leafAt([x, y]) {
    if (x < 0 || x >= 1 || y < 0 || y >= 1) return null;
    return this.labels[Math.floor(y * this.height) * this.width + Math.floor(x * this.width)];
  }

  /** The leaves that lie almost wholly in a box. */
  within([left, top, right, bottom]) {
    const inside = this.nodes.map(() => 0);
    this.labels.forEach((leaf, pixel) => {
      const [x, y] = [((pixel % this.width) + 0.5) / this.width, (Math.floor(pixel / this.width) + 0.5) / this.height];
      if (x >= left && x < right && y >= top && y < bottom) inside[leaf] += 1;
    });
    return this.nodes.filter(({ node, area }) => inside[node] >= MOSTLY * area * this.labels.length).map(({ node }) => node);
  }

  /** Paint some nodes white on black. */
  paint(canvas, nodes) {
    const inside = new Set(nodes.flatMap((node) => this.nodes[node].leaves));
    const mask = new ImageData(this.width, this.height);
    this.labels.forEach((leaf, pixel) => mask.data.set(inside.has(leaf) ? [255, 255, 255, 255] : [0, 0, 0, 255], 4 * pixel));
    Object.assign(canvas, { width: this.width, height: this.height }).getContext("2d").putImageData(mask, 0, 0);
  }

  /** The borders between leaves as an SVG path, by marching squares over the pixels' centres. */
  borders() {
    const { width, height, labels } = this;
    let path = "";
    for (let y = 1; y < height; y += 1) {
      for (let x = 1; x < width; x += 1) {
        const at = y * width + x;
        const [a, b, c, d] = [labels[at - width - 1], labels[at - width], labels[at], labels[at - 1]];
        const crossings = [a !== b && [x, y - 0.5], b !== c && [x + 0.5, y], c !== d && [x, y + 0.5], d !== a && [x - 0.5, y]]
          .filter(Boolean);
        if (crossings.length === 2) path += `M${crossings[0]}L${crossings[1]}`;
        else path += crossings.map((crossing) => `M${crossing}L${x},${y}`).join("");
      }
    }
    return path;
  }

  /** A function from a node to its mean colour in the picture. */
  colours(picture) {
    const data = pixelsOf(picture, this.width, this.height);
    const sums = this.nodes.map(() => [0, 0, 0]);
    this.labels.forEach((leaf, pixel) => sums[leaf].forEach((_, band) => (sums[leaf][band] += data[4 * pixel + band])));
    return (node) => {
      const { leaves, area } = this.nodes[node];
      const total = (band) => leaves.reduce((sum, leaf) => sum + sums[leaf][band], 0);
      return `rgb(${[0, 1, 2].map((band) => total(band) / (area * this.labels.length)).join(" ")})`;
    };
  }
}
