// No synthetic scene: real Chromium in the sandbox, watched in the server's client in another.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { startChromium, startSandboxChromium } from '../../tests/e2e/lib/browser.mjs';
import { startPainter } from '../../tests/e2e/lib/painter.mjs';
import { run } from '../../tests/e2e/lib/process.mjs';
import { startSlowLink } from '../../tests/e2e/lib/proxies.mjs';
import { articleHtml } from '../article.mjs';
import { median } from '../report.mjs';
import { SERVERS } from '../servers.mjs';
import { openClient } from '../watcher.mjs';

const FOOTAGE = '/usr/lib/python3/dist-packages/imageio/resources/images/cockatoo.mp4';
const CLIP = 'build/bench/clip.mp4';
const SCENE_MS = 4000;

/** Whenever the page changes, it writes the time in 16 squares in its sticky header. */
function pageHtml() {
  return `${articleHtml()}
  <header style="position: fixed; inset: 0 0 auto; height: 56px; background: #17413a; box-shadow: 0 2px 6px #0006">
    <canvas width="128" height="8" style="position: absolute; left: 0; top: 0"></canvas>
    <input style="margin: 12px 300px; width: 600px; font-size: 20px" autofocus></header>
  <video style="position: fixed; left: 284px; top: 100px; width: 960px" hidden muted loop src="data:video/mp4;base64,${readFileSync(CLIP, 'base64')}"></video>
  <script>
    const pen = document.querySelector('canvas').getContext('2d');
    function stamp() {
      for (let bit = 0, now = Date.now(); bit < 16; bit++) {
        pen.fillStyle = (now >> bit) & 1 ? '#000' : '#fff';
        pen.fillRect(8 * bit, 0, 8, 8);
      }
    }
    onscroll = oninput = stamp;
    const video = document.querySelector('video');
    video.requestVideoFrameCallback(function again() { stamp(); video.requestVideoFrameCallback(again); });
  </script>`;
}

/** In the viewer: notes the age of each new stamp as it is shown. */
function watchStamps(top) {
  let last;
  window.tally.ages = [];
  window.onPainted = (pen) => {
    const { data } = pen.getImageData(0, top + 4, 128, 1);
    let stamp = 0;
    for (let bit = 0; bit < 16; bit++) stamp |= (data[32 * bit + 17] < 128) << bit;
    if (stamp !== last) window.tally.ages.push((Date.now() - stamp) & 0xffff);
    last = stamp;
  };
}

function wrongShare(got, truth) {
  let wrong = 0;
  for (let at = 0; at < truth.rgb.length; at += 3)
    wrong += got.rgb.readUIntBE(at, 3) !== truth.rgb.readUIntBE(at, 3);
  return (300 * wrong) / truth.rgb.length;
}

async function watch(scope, viewerBrowser, column, server, top) {
  const viewer = await openClient(scope, viewerBrowser, column, server);
  await viewer.page.evaluate(watchStamps, top);
  await pause(2000);
  async function measure(name, act) {
    await viewer.page.evaluate(() => (window.tally = { ages: [], bytes: 0 }));
    const start = Date.now();
    await act();
    const seconds = (Date.now() - start) / 1000;
    const { ages, bytes } = await viewer.page.evaluate(() => window.tally);
    return {
      [`${name}Fps`]: ages.length / seconds,
      [`${name}Ms`]: median(ages),
      [`${name}Mbit`]: (8 * bytes) / 1e6 / seconds,
    };
  }
  return { ...viewer, measure };
}

export const browser = {
  columns: ['Porthole', 'stock noVNC', 'x11vnc', 'Xtigervnc'],

  async measure(scope, column) {
    if (!existsSync(CLIP))
      execFileSync(
        'ffmpeg',
        `-v error -i ${FOOTAGE} -an -vf scale=960:540,setpts=PTS/1.5 -r 30 -pix_fmt yuv420p ${CLIP}`.split(
          ' ',
        ),
      );
    const server = await SERVERS[column](scope, '1280x800');
    const environment = { DISPLAY: server.display };
    const page = await (
      await startSandboxChromium(
        scope,
        environment,
        '--window-position=0,0',
        '--window-size=1281,801',
      )
    ).newPage({ viewport: null });
    await page.setContent(pageHtml());
    const top = await page.evaluate(() => outerHeight - innerHeight);
    const xdotool = (words) => run(scope, 'xdotool', words.split(' '), environment);
    const wheel = (button) => () =>
      xdotool(`click --repeat ${SCENE_MS / 125} --delay 125 ${button}`);
    const viewerBrowser = await startChromium(scope);
    const setPlaying = (isOn) =>
      page
        .locator('video')
        .evaluate((video, on) => ((video.hidden = !on), on ? video.play() : video.pause()), isOn);

    async function playVideo(viewer, name) {
      await setPlaying(true);
      await pause(1500);
      return viewer.measure(name, () => pause(SCENE_MS)).finally(() => setPlaying(false));
    }

    await xdotool('mousemove 700 500');
    const near = await watch(scope, viewerBrowser, column, server, top);
    const result = await near.measure('scroll', wheel(5));
    await pause(1000);
    result.wrongPercent = wrongShare(
      await near.picture(),
      await startPainter(scope, server.display).screen(),
    );
    Object.assign(
      result,
      await near.measure('typing', () => xdotool(`type --delay 200 ${'typing'.repeat(4)}`)),
      await playVideo(near, 'video'),
    );
    await near.page.close();

    const far = await watch(
      scope,
      viewerBrowser,
      column,
      { ...server, port: await startSlowLink(scope, server.port) },
      top,
    );
    return {
      ...result,
      ...(await far.measure('slowScroll', wheel(4))),
      ...(await playVideo(far, 'slowVideo')),
    };
  },

  rows: [
    ...Object.entries({
      scroll: 'wheel',
      video: 'video of 30 frames a second',
      slowScroll: 'wheel, slow link',
      slowVideo: 'video, slow link',
    }).flatMap(([name, title]) => [
      { title: `${title}: frames a second`, key: `${name}Fps` },
      { title: 'its age, ms', key: `${name}Ms` },
      { title: 'its Mbit/s', key: `${name}Mbit` },
    ]),
    { title: 'typing: age, ms', key: 'typingMs' },
    { title: 'wrong pixels 1 s after the wheel, %', key: 'wrongPercent' },
  ],
};
