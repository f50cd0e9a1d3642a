/** The markup and the styles of `<porthole-view>`. */
import controls from './controls.css';
import cramped from './cramped.css';
import files from './files.css';
import frame from './frame.css';
import origin from './origin.css';
import picture from './picture.css';
import markup from './view.html';

export const TEMPLATE = { markup, styles: frame + picture + controls + cramped + files + origin };
