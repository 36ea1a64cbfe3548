// Random-dot motion. Where a dot is depends only on the time, so every frame rate shows the same motion.

const DOTS = 220;
const LIFE_MS = 200;
const SPEED = 0.0011; // radii of the aperture per millisecond
const DOT_RADIUS = 0.014;

export class Dots {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  /** Each dot lives briefly, then starts again somewhere else; their lives are staggered. */
  prepare(coherence, direction) {
    this.canvas.width = this.canvas.height = Math.round(this.canvas.clientWidth * devicePixelRatio);
    const together = Math.round((DOTS * coherence) / 100);
    this.dots = Array.from({ length: DOTS }, (_, i) => ({
      age: Math.random() * LIFE_MS,
      signal: i < together ? (direction === "left" ? Math.PI : 0) : null,
    }));
  }

  clear() {
    const half = this.canvas.width / 2;
    this.pen.setTransform(half, 0, 0, half, half, half);
    this.pen.clearRect(-1, -1, 2, 2);
    this.pen.fillStyle = "#fff";
  }

  fixation() {
    this.clear();
    this.pen.fillRect(-0.05, -0.006, 0.1, 0.012);
    this.pen.fillRect(-0.006, -0.05, 0.012, 0.1);
  }

  draw(elapsed) {
    this.clear();
    this.pen.beginPath();
    const wrap = (position) => ((position + 3) % 2) - 1;
    for (const dot of this.dots) {
      const life = Math.floor((elapsed + dot.age) / LIFE_MS);
      if (life !== dot.life) {
        const heading = dot.signal ?? Math.random() * 2 * Math.PI;
        Object.assign(dot, { life, heading, x: 2 * Math.random() - 1, y: 2 * Math.random() - 1 });
      }
      const distance = SPEED * ((elapsed + dot.age) % LIFE_MS);
      const x = wrap(dot.x + distance * Math.cos(dot.heading));
      const y = wrap(dot.y + distance * Math.sin(dot.heading));
      this.pen.moveTo(x, y);
      this.pen.arc(x, y, DOT_RADIUS, 0, 2 * Math.PI);
    }
    this.pen.fill();
  }
}
