/**
 * What a CREATE describes, whether in binary form, in XML or by reference. Start at {@link
 * org.skybridge.xrce.entity.CreateRequest}.
 */
@NullMarked
package org.skybridge.xrce.entity;

import org.jspecify.annotations.NullMarked;
