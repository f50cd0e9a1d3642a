// A seeded clumsy person signs in. SEED=N replays one person, and PEOPLE=N runs more of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { startSignIn } from './lib/sign-in.mjs';
import { PHONE, openView, startSite, viewIn, visit } from './lib/view.mjs';

const { SEED, PEOPLE = 2 } = process.env;
const SEEDS = SEED ? [Number(SEED)] : Array.from({ length: PEOPLE }, (_, i) => i + 1);
const [NAME, PASSWORD] = ['Ada.L@x.org', 'p4ß W;rd€'];

class ClumsyPerson {
  constructor(t, random, { url, elsewhere, network }) {
    Object.assign(this, { t, random, url, elsewhere, network });
    this.isOnPhone = random(0, 2) === 0;
  }

  get page() {
    return this.view.page;
  }

  async arrive(browser) {
    this.view = await openView(this.t, browser, this.url, this.isOnPhone ? PHONE : {});
  }

  pressAt(x, y, clickCount = 1) {
    return this.isOnPhone
      ? this.page.touchscreen.tap(x, y)
      : this.page.mouse.click(x, y, { clickCount });
  }

  /** Presses a button, and often once more: at once, or just as it has gone. */
  async press(id) {
    const button = this.view.part(id);
    await button.click({ trial: true });
    const point = await this.view.middleOf(id);
    await this.pressAt(...point);
    const slip = this.random(0, 2);
    if (slip === 2) await button.waitFor({ state: 'hidden' });
    if (slip > 0) await this.pressAt(...point);
  }

  async type(character) {
    if (character > '~') await this.page.keyboard.insertText(character);
    else await this.page.keyboard.type(character);
  }

  /** Waits for the turn, and presses any of these buttons that shows. No turn is a lockout. */
  async findTurn(...buttons) {
    await until(
      async () => `the turn, at "${await this.view.part('message').innerText()}"`,
      async () => {
        for (const id of buttons) if (await this.view.part(id).isVisible()) await this.press(id);
        return this.view.element.evaluate((view) => view.control?.driver === 'you');
      },
    );
  }

  async openTab() {
    this.view = viewIn(await visit(this.t, this.page.context(), this.url));
  }

  /** Each returns once the person would go on typing. `typeSome` types meanwhile. */
  mishaps = {
    reload: () => this.page.reload(),
    'reload twice': async () => {
      await this.page.reload({ waitUntil: 'commit' });
      await this.page.reload();
    },
    'go away and back': async () => {
      await this.page.goto(this.elsewhere);
      await this.page.goBack({ waitUntil: 'commit' });
      await this.findTurn();
    },
    'close the tab': async () => {
      await this.page.close();
      await this.openTab();
      await this.findTurn();
    },
    'move to a second tab': async () => {
      await this.openTab();
      await this.findTurn('continue');
    },
    'glance at a second tab': async () => {
      const first = this.view;
      await this.openTab();
      await until(
        'the tab',
        async () => (await this.view.element.getAttribute('state')) !== 'connecting',
      );
      // A single-use link has one viewer at a time, so the first tab is told that it has lost it.
      if (await this.view.element.evaluate((view) => view.state === 'live'))
        await first.untilState('ended');
      await this.page.close();
      this.view = first;
      await this.findTurn('retry');
    },
    'hide the tab': async () => {
      for (const isHidden of [true, false]) await this.view.setHidden(isHidden);
    },
    'resize or rotate': async () => {
      const { width, height } = this.page.viewportSize();
      await this.page.setViewportSize(
        this.isOnPhone
          ? { width: height, height: width }
          : { width: this.random(360, 1400), height: this.random(300, 900) },
      );
    },
    'go offline': async (typeSome) => {
      this.network.swallow();
      await typeSome();
      this.network.setDown(true);
      this.network.cut();
      await this.view.untilState('reconnecting');
      await typeSome();
      this.network.setDown(false);
    },
  };
}

test('a clumsy person', async (t) => {
  const { gateway, browser, ask, nameField, expectForm } = await startSignIn(t);
  const files = { '/elsewhere': '<p>A code: 123456' };
  const site = await startSite(t, files);

  async function signIn(t, random) {
    const network = await startFlakyNetwork(t, gateway.port);
    const link = await gateway.api('POST', '/links', {
      role: 'control',
      single_use: !random(0, 1),
    });
    files['/'] =
      `<!doctype html><meta name="viewport" content="width=device-width"><input autofocus>
      <script type="module" src="${gateway.url}/porthole-view.js"></script>
      <porthole-view src="${network.reroute(link.url)}"></porthole-view>`;
    const url = random(0, 1) ? site : network.reroute(link.url);
    const person = new ClumsyPerson(t, random, { url, elsewhere: `${site}/elsewhere`, network });
    const outcome = await ask();
    await person.arrive(browser);
    await person.press('accept');
    await person.findTurn();
    await person.pressAt(...Object.values(await person.view.locate(...nameField)));

    const toType = [...`${NAME}\t${PASSWORD}`];
    async function typeSome() {
      for (const character of toType.splice(0, random(0, 3))) await person.type(character);
    }
    const story = [];
    t.after(() => t.diagnostic(story.join(', ')));
    while (toType.length > 0) {
      await typeSome();
      await person.findTurn();
      const [name, happen] = Object.entries(person.mishaps)[random(0, 8)];
      story.push(name);
      await happen(typeSome);
      await person.view.untilPainted();
      assert.equal(await outcome(), 'active');
    }
    await person.findTurn();

    const [button, meant] = random(0, 3) ? ['done', 'done'] : ['decline', 'declined'];
    await person.press(button);
    await until('the outcome', async () => (await outcome()) !== 'active');
    assert.equal(await outcome(), meant);
    await expectForm(NAME, PASSWORD);
    await person.view.says('The agent is driving');
    await gateway.act({ type: 'type', text: '!' });
    await expectForm(NAME, `${PASSWORD}!`);
  }

  for (const seed of SEEDS) await t.test(`of seed ${seed}`, (t) => signIn(t, seededRandom(seed)));
});
