/* The body of the page on what a model has learnt. */
#ifndef ACCGEN_PAGE_EFFECTS_PAGE_H
#define ACCGEN_PAGE_EFFECTS_PAGE_H

#include "page/html.h"

void put_effects(const Page *page, const Report *report);

#endif
