/* What the build takes from web/ into the program. It costs nothing until it is read. */
#ifndef ROUX_NOTEBOOK_ASSETS_H
#define ROUX_NOTEBOOK_ASSETS_H

extern const char roux_page_style[];
/* Empty if Roux was built without npm. */
extern const char roux_chart_script[];

#endif
