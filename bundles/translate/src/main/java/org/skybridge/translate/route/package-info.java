/**
 * Chooses the forms and the converter of each route. On the loop. Start at {@code Translator}.
 */
@NullMarked
package org.skybridge.translate.route;

import org.jspecify.annotations.NullMarked;
