/** An example of an application on the link {@code local}. */
@NullMarked
package org.skybridge.example.app;

import org.jspecify.annotations.NullMarked;
