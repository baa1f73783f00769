/**
 * The rules for what cannot be converted by field name, and their file. Start at {@code Rule}. A new kind of rule
 * is an action there, a key in {@code RuleReader}, a case in {@code PairCompiler}, and a {@code Step} that does it.
 */
@NullMarked
package org.skybridge.translate.rule;

import org.jspecify.annotations.NullMarked;
