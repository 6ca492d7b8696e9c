// A picture's segments: which lies under a point, their outlines and masks, and their hierarchy.

export class Segments {
  /** With n leaves, nodes 0 to n − 1 are the leaves, and node n + k joins the two in merges[k]. */
  constructor({ width, height, labels, merges, areas }) {
    Object.assign(this, { width, height, merges, areas, leaves: merges.length + 1, root: 2 * merges.length });
    this.labels = Uint8Array.from(atob(labels), (letter) => letter.charCodeAt(0));
  }

  children(node) {
    return this.merges[node - this.leaves] ?? [];
  }

  parent(node) {
    return node === this.root ? node : this.leaves + this.merges.findIndex((pair) => pair.includes(node));
  }

  leavesOf(node) {
    return node < this.leaves ? [node] : this.children(node).flatMap((child) => this.leavesOf(child));
  }

  /** The leaf at a point given in fractions, or null outside the picture. */
  leafAt([x, y]) {
    if (x < 0 || x >= 1 || y < 0 || y >= 1) return null;
    return this.labels[Math.floor(y * this.height) * this.width + Math.floor(x * this.width)];
  }

  /** Paint a node white on black. */
  paint(canvas, node) {
    const inside = new Set(this.leavesOf(node));
    const mask = new ImageData(this.width, this.height);
    this.labels.forEach((leaf, pixel) => mask.data.set(inside.has(leaf) ? [255, 255, 255, 255] : [0, 0, 0, 255], 4 * pixel));
    Object.assign(canvas, { width: this.width, height: this.height }).getContext("2d").putImageData(mask, 0, 0);
  }

  /** The borders between leaves as an SVG path, by marching squares over the pixels' centres. */
  outlines() {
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
    const context = new OffscreenCanvas(this.width, this.height).getContext("2d");
    context.drawImage(picture, 0, 0, this.width, this.height);
    const { data } = context.getImageData(0, 0, this.width, this.height);
    const sums = Array.from({ length: this.leaves }, () => [0, 0, 0]);
    this.labels.forEach((leaf, pixel) => sums[leaf].forEach((_, band) => (sums[leaf][band] += data[4 * pixel + band])));
    return (node) => {
      const total = (band) => this.leavesOf(node).reduce((sum, leaf) => sum + sums[leaf][band], 0);
      return `rgb(${[0, 1, 2].map((band) => total(band) / (this.areas[node] * this.labels.length)).join(" ")})`;
    };
  }
}
