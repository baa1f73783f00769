/**
 * Joins the links' endpoints as the plan's rules say. This package has the router's face to the links, and passes each
 * declaration to one of the packages below it. Start at {@link org.skybridge.router.RuleRouter}.
 */
@NullMarked
package org.skybridge.router;

import org.jspecify.annotations.NullMarked;
