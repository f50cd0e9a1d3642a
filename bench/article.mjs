// Has Chromium render the benchmark's article, from prose and photographs that Debian ships.
import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { launchChromium } from '../tests/e2e/lib/browser.mjs';

const PHOTOS = ['Garden', 'LadyBird', 'TwoWings', 'Wood', 'YellowFlower', 'Dune', 'RainDrops'];
const SCROLL_BAR_WIDTH = 15;
const LENGTH = 8000;

const STYLE = `
  body { margin: 0; font: 17px/1.55 'Liberation Serif'; color: #202122; background: #fff; }
  nav { position: absolute; box-sizing: border-box; width: 240px; height: ${LENGTH}px;
        padding: 48px 24px; background: #f6f7f9; border-right: 1px solid #d8dbe0;
        font: 14px/2 'Liberation Sans'; }
  nav a { display: block; }
  a { color: #2a5db0; }
  article { margin-left: 240px; padding: 24px 48px; }
  h1, h2 { font-family: 'Liberation Sans'; border-bottom: 1px solid #c8ccd1; clear: both; }
  img { float: right; width: 400px; height: 260px; object-fit: cover; margin: 0 0 12px 24px; }`;

export function articleHtml() {
  const paragraphs = readFileSync('/usr/share/common-licenses/GPL-3', 'utf8')
    .replaceAll('<', '&lt;')
    .split(/\n\s*\n/)
    .map((text) => text.trim());
  const isHeading = (text) => /^\d+\. .{1,70}$/.test(text);
  const photo = (index) => {
    const file = `/usr/share/backgrounds/mate/nature/${PHOTOS[index % PHOTOS.length]}.jpg`;
    return `<img src="data:image/jpeg;base64,${readFileSync(file, 'base64')}">`;
  };
  const body = paragraphs.slice(3).map((text, i) => {
    const linked = text.replace(/this License|covered work|source code/g, '<a>$&</a>');
    const block = isHeading(text) ? `<h2>${text}</h2>` : `<p>${linked}</p>`;
    return i % 9 === 0 ? block + photo(i / 9) : block;
  });
  const contents = paragraphs.filter(isHeading).map((text) => `<a>${text.slice(0, 26)}</a>`);
  return `<!doctype html><style>${STYLE}</style><nav>${contents.join('')}</nav>
    <article><h1>The GNU General Public License</h1>${body.join('')}</article>`;
}

/** Writes a binary PPM, as wide as the screen less its scroll bar. */
export async function renderArticle(path, screenWidth) {
  const browser = await launchChromium();
  const viewport = { width: screenWidth - SCROLL_BAR_WIDTH, height: LENGTH };
  const page = await browser.newPage({ viewport });
  await page.setContent(articleHtml());
  const { width, height, data } = PNG.sync.read(await page.screenshot());
  await browser.close();
  const rgb = data.filter((_, i) => i % 4 !== 3);
  writeFileSync(path, Buffer.concat([Buffer.from(`P6 ${width} ${height} 255\n`), rgb]));
}
