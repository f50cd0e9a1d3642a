/* browser/script.h: the bundle of script/, which script/build.mjs writes. */
#pragma once

extern const unsigned char page_script[];
