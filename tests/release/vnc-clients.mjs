// The VNC clients that Debian packages, and how to start each.
//
// `start` gets the server's `port`, `display` and `password`, the password as a VNC `file`, and a
// `folder`. It gives the command line. The other fields are:
//
//   depth         of the screen that it runs on
//   tolerance     for a picture with few colours
//   prompt        the title or a colour of the window in which it asks for the password
//   asks          the output by which it asks for that
//   isCramped     its window has to be enlarged
//   isPlayer      it shows a frame only when more follow
//   shot          the file that it writes its picture to, having no window
//   isBlind       it has no picture, and takes the pointer at the screen's right edge
//   onlyWatches   it sends no input
//   isOpen        the server asks for no password
//   failsX11vnc   x11vnc gives it a wrong picture, and is not tried
//
// directvnc is missing, since DirectFB crashes on an X server before it shows anything.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How far a cell's mean may be off when a channel has two bits, or one. */
const [TWO_BITS, ONE_BIT] = [64, 128];

const viewer = (program, flags = [], more = {}) => ({
  name:
    [program, ...flags].join(' ') +
    (more.depth ? ` on a screen of depth ${more.depth}` : '') +
    (more.isOpen ? ' without a password' : ''),
  start: ({ port, file }) => [program, ...flags, '-passwd', file, `127.0.0.1::${port}`],
  ...more,
});
const withEncodings = (program, names, flags = [], more = {}) =>
  names.map((name) => viewer(program, [...flags, '-encodings', `copyrect ${name}`], more));

const NET_VNC = `
  my ($port, $password, $depth, $shot) = @ARGV;
  my $vnc = Net::VNC->new({ hostname => '127.0.0.1', port => $port, password => $password });
  $vnc->depth($depth);
  $vnc->login;
  $vnc->capture->save($shot);
  $vnc->mouse_move_to(320, 240);
  $vnc->mouse_click;
  $vnc->send_key_event(ord) for split //, 'hi';
  sleep;`;

const OLD_ENCODINGS = ['tight', 'zlib', 'hextile', 'corre', 'rre', 'raw'];
const FEW_COLOURS = { tolerance: TWO_BITS };

export const CLIENTS = [
  viewer('xtightvncviewer'),
  ...withEncodings('xtightvncviewer', OLD_ENCODINGS),
  ...withEncodings('xtightvncviewer', OLD_ENCODINGS, ['-bgr233', '-nojpeg'], FEW_COLOURS),
  viewer('xtightvncviewer', ['-noshared', '-nocursorshape']),
  viewer('xtightvncviewer', ['-x11cursor']),
  ...withEncodings('xtightvncviewer', ['tight'], [], { depth: 16 }),
  viewer('xtightvncviewer', ['-owncmap'], { depth: 8, ...FEW_COLOURS }),

  viewer('ssvncviewer'),
  ...withEncodings('ssvncviewer', ['tight', 'zrle', 'zywrle']),
  ...['3.3', '3.4', '3.5', '3.6', '3.7', '3.14', '3.16', '3.889'].map((version) =>
    viewer('ssvncviewer', ['-rfbversion', version]),
  ),
  ...withEncodings('ssvncviewer', ['zrle'], ['-16bpp']),
  ...withEncodings('ssvncviewer', ['zrle'], ['-use64'], FEW_COLOURS),
  viewer('ssvncviewer', ['-use8', '-nojpeg'], { tolerance: ONE_BIT, failsX11vnc: true }),
  ...['3.3', '3.7', '3.8', '3.16'].map((version) =>
    viewer('ssvncviewer', ['-rfbversion', version], { isOpen: true }),
  ),

  viewer('xtigervncviewer'),
  ...['ZRLE', 'Hextile'].map((name) =>
    viewer('xtigervncviewer', ['-AutoSelect=0', `-PreferredEncoding=${name}`]),
  ),
  viewer('xtigervncviewer', ['-AutoSelect=0', '-FullColor=0'], FEW_COLOURS),

  {
    name: 'tightvnc-java',
    start: ({ port, password }) => [
      ...['java', '-cp', '/usr/share/java/tightvncviewer.jar', 'tightvncviewer.VncViewer'],
      ...['HOST', '127.0.0.1', 'PORT', port, 'PASSWORD', password],
    ],
  },
  {
    name: 'gvncviewer',
    start: ({ display }) => ['gvncviewer', `127.0.0.1:${display}`],
    prompt: 'Authentication required',
  },
  {
    name: 'vinagre',
    start: ({ port }) => ['vinagre', `127.0.0.1::${port}`],
    prompt: 'Remote Desktop Viewer',
    isCramped: true,
  },
  {
    name: 'gnome-connections',
    start({ port, folder }) {
      mkdirSync(join(folder, 'glib-2.0/settings'), { recursive: true });
      writeFileSync(
        join(folder, 'glib-2.0/settings/keyfile'),
        '[org/gnome/Connections]\nfirst-run=false\n',
      );
      return ['gnome-connections', `vnc://127.0.0.1:${port}`];
    },
    prompt: 0x15539e, // the ring around its field
  },
  {
    name: 'remote-viewer',
    isCramped: true,
    start({ port, password, folder }) {
      const path = join(folder, 'server.vv');
      const lines = ['type=vnc', 'host=127.0.0.1', `port=${port}`, `password=${password}`];
      writeFileSync(path, ['[virt-viewer]', ...lines].join('\n'));
      return ['remote-viewer', path];
    },
  },
  {
    name: 'remmina',
    start: ({ port, password }) => [
      'remmina',
      '--no-tray-icon',
      '-c',
      `vnc://127.0.0.1:${port}?VncPassword=${password}`,
    ],
    isCramped: true,
  },
  {
    name: 'krdc',
    isCramped: true,
    start({ port, password, folder }) {
      writeFileSync(join(folder, 'krdcrc'), '[General]\nShowPreferencesForNewConnections=false\n');
      writeFileSync(join(folder, 'kwalletrc'), '[Wallet]\nEnabled=false\n');
      return ['krdc', `vnc://:${password}@127.0.0.1:${port}`];
    },
  },
  {
    name: 'x2vnc',
    start: ({ port, file }) => ['x2vnc', '-east', '-passwdfile', file, `127.0.0.1:${port}`],
    isBlind: true,
  },
  {
    name: "GStreamer's rfbsrc",
    start: ({ port, password }) => [
      ...['gst-launch-1.0', 'rfbsrc', 'host=127.0.0.1', `port=${port}`, `password=${password}`],
      ...['!', 'videoconvert', '!', 'ximagesink', 'sync=false'],
    ],
  },
  {
    name: 'vlc',
    isPlayer: true,
    start: ({ port, password }) => [
      ...(process.getuid() === 0 ? ['setpriv', '--reuid=65534'] : []), // it refuses to run as root
      ...[
        'vlc',
        '-I',
        'dummy',
        '--vout=xcb_x11',
        '--no-osd',
        '--no-xlib',
        '--no-metadata-network-access',
      ],
      ...[`--rfb-password=${password}`, '--rfb-chroma=RV32', `vnc://127.0.0.1:${port}`],
    ],
    onlyWatches: true,
  },

  ...[[], ['-cursor'], ['-encodings', 'zrle'], ['-encodings', 'hextile']].map((flags) => ({
    name: ['vncsnapshot', ...flags].join(' '),
    start: ({ display, file, folder }) => [
      ...['vncsnapshot', ...flags, '-passwd', file],
      ...[`127.0.0.1:${display}`, join(folder, 'shot.jpeg')],
    ],
    shot: 'shot.jpeg',
    onlyWatches: true,
  })),
  {
    name: 'gvnccapture',
    // It reads the password only from a terminal.
    start: ({ display, folder }) => [
      ...['script', '-qec', `gvnccapture 127.0.0.1:${display} ${folder}/shot.png`, '/dev/null'],
    ],
    asks: /Password:/,
    shot: 'shot.png',
    onlyWatches: true,
  },
  ...[24, 16, 8].map((depth) => ({
    name: `Net::VNC at depth ${depth}`,
    start: ({ port, password, folder }) => [
      ...['perl', '-MNet::VNC', '-e', NET_VNC],
      ...[port, password, depth, join(folder, 'shot.png')],
    ],
    shot: 'shot.png',
    ...(depth === 8 && FEW_COLOURS),
  })),
];
