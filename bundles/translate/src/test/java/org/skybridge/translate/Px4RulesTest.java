package org.skybridge.translate;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.AssumptionViolatedException;
import org.junit.BeforeClass;
import org.junit.Test;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.testkit.Needs;
import org.skybridge.translate.compile.Px4Hash;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.rule.RuleSet;
import org.skybridge.types.TypeLibrary;

/**
 * The shipped rules, on the definitions of PX4's releases. 1.15 and 1.17 are third-party data, and the others lie under
 * {@code $PEERS/px4_msgs}. A test is skipped from where it needs one that is absent.
 */
public class Px4RulesTest {
    private static final List<String> RELEASES = List.of("1.14", "1.15", "1.16", "1.17", "1.18", "main");
    private static final List<String> SHARED = List.of("1.15", "1.17");
    private static final String SPRING = "main-2025-04";
    private static final Float NAN = Float.NaN;
    private static TranslationTable table;

    @BeforeClass
    public static void load() {
        TypeLibrary types = new TypeLibrary("");
        Map<String, List<Path>> folders = new HashMap<>();
        for (String release :
                Stream.concat(RELEASES.stream(), Stream.of(SPRING)).toList()) {
            try {
                folders.put(release, List.of(folderOf(release)));
            } catch (AssumptionViolatedException absent) {
                // Only the tests that need it are skipped.
            }
        }
        assertEquals(List.of(), types.load(List.of(), folders));
        table = new TranslationTable(types.library(), RuleSet.EMPTY);
    }

    private static Path folderOf(String release) {
        return SHARED.contains(release) ? Needs.shared("data/px4_msgs/" + release) : Needs.peer("px4_msgs/" + release);
    }

    private static Layout layout(String release, String type) {
        folderOf(release);
        return table.library
                .ofLink(release, type.contains("/") ? type : "px4_msgs/msg/" + type)
                .get(0);
    }

    private static Translation translation(String type, String from, String to, boolean command) {
        return table.get(layout(from, type), layout(to, type), command);
    }

    private static Map<String, Object> report(String type, String from, String to, Map<String, ?> value) {
        return Samples.convert(translation(type, from, to, false), value);
    }

    private static Map<String, Object> command(String type, String from, String to, Map<String, ?> value) {
        return Samples.convert(translation(type, from, to, true), value);
    }

    private static void has(Map<String, ?> expected, Map<?, ?> got) {
        expected.forEach((field, value) -> assertEquals(
                field, value instanceof Integer whole ? (Object) whole.longValue() : value, got.get(field)));
    }

    private static Translation withRule(String type, String from, String to, boolean command, String rule) {
        Library two = new Library(
                List.of(
                        Map.of(layout(to, type).name(), layout(to, type)),
                        Map.of(layout(from, type).name(), layout(from, type))),
                Map.of());
        RuleSet own = RuleSet.read(new ConfigSource.Text("px4_msgs/" + type + ": " + rule), new FileSnapshot());
        return new TranslationTable(two, own).get(layout(from, type), layout(to, type), command);
    }

    @Test
    public void everyShippedRuleNamesWhatExists() {
        RELEASES.forEach(Px4RulesTest::folderOf);
        RuleSet.px4().checkNames(table.library);
    }

    @Test
    public void nodesOf115FlyAFirmwareOf117() throws IOException {
        assertEquals(0xd9bc4415, Px4Hash.of(layout("1.15", "FailsafeFlags")));
        assertEquals(0x69e039f7, Px4Hash.of(layout("1.17", "FailsafeFlags")));
        Map<String, Object> attitude = Map.of("q_d", List.of(0f, 1f, 0f, 0f), "thrust_body", List.of(0f, 0f, -0.5f));
        has(attitude, command("VehicleAttitudeSetpoint", "1.15", "1.17", attitude));
        assertNull(command("VehicleAttitudeSetpoint", "1.15", "1.17", Map.of("roll_body", 0.3)));
        has(
                Map.of("num_events", 2, "mode_req_global_position_relaxed", false),
                command("ArmingCheckReply", "1.15", "1.17", Map.of("num_events", 2)));
        has(
                Map.of("voltage_filtered_v", 16f, "faults", 1),
                report("BatteryStatus", "1.17", "1.15", Map.of("voltage_v", 16, "faults", 1 << 10 | 1)));
        has(
                Map.of("local_position_accuracy_low", true),
                report("FailsafeFlags", "1.17", "1.15", Map.of("position_accuracy_low", true)));
        has(
                Map.of("cs_gps", true, "cs_gps_yaw", false),
                report("EstimatorStatusFlags", "1.17", "1.15", Map.of("cs_gnss_pos", true)));
        has(
                Map.of("hagl_max", 8f, "dist_bottom", 2f),
                report(
                        "VehicleLocalPosition",
                        "1.17",
                        "1.15",
                        Map.of("hagl_max_z", 8, "hagl_max_xy", 5, "dist_bottom", 2)));
        assertNull(report("VehicleGlobalPosition", "1.17", "1.15", Map.of("lat", 47)));
        Map<String, Object> status =
                Map.of("nav_state", 14, "latest_disarming_reason", 6, "pre_flight_checks_pass", true);
        has(status, report("VehicleStatus", "1.17", "1.15", status));
        assertEquals(" 33 / 14 / 0 |", cell("1.17", "1.15", new TreeMap<>()));
    }

    @Test
    public void nodesOf117FlyAFirmwareOf115() throws IOException {
        assertNull(command("ArmingCheckReply", "1.17", "1.15", Map.of("mode_req_global_position_relaxed", true)));
        has(Map.of("valid_registrations_mask", 0xffffffffL), report("ArmingCheckRequest", "1.15", "1.17", Map.of()));
        has(
                Map.of("faults", 1 << 4, "ocv_estimate", NAN),
                report("BatteryStatus", "1.15", "1.17", Map.of("faults", 1 << 10)));
        has(
                Map.of("jamming_state", 3, "spoofing_state", 3),
                report("SensorGps", "1.15", "1.17", Map.of("jamming_state", 2, "spoofing_state", 2)));
        has(
                Map.of("lat_lon_valid", true, "alt_valid", true),
                report("VehicleGlobalPosition", "1.15", "1.17", Map.of()));
        has(
                Map.of("hagl_max_z", 8f, "hagl_max_xy", 8f),
                report("VehicleLocalPosition", "1.15", "1.17", Map.of("hagl_max", 8)));
        Map<String, Set<String>> refusals = new TreeMap<>();
        assertEquals(" 33 / 13 / 1 |", cell("1.15", "1.17", refusals));
        assertEquals(Set.of("/fmu/in/vehicle_attitude_setpoint"), refusals.keySet());
    }

    @Test
    public void theHashesAreThoseThatTheFirmwaresGive() {
        assertEquals(
                List.of("d9bc4415", "3a4929c3", "69e039f7", "bc6bf28c", "73e41f31"),
                RELEASES.stream()
                        .skip(1)
                        .map(release -> "%08x".formatted(Px4Hash.of(layout(release, "FailsafeFlags"))))
                        .toList());
    }

    @Test
    public void gpsPositionsAreRenamedAndScaled() {
        Map<String, Object> old = Map.of("lat", 473977418, "lon", -85455938, "alt", 488123, "alt_ellipsoid", -1500);
        Map<String, Object> now = Map.of(
                "latitude_deg",
                47.3977418,
                "longitude_deg",
                -8.5455938,
                "altitude_msl_m",
                488.123,
                "altitude_ellipsoid_m",
                -1.5);
        has(now, report("SensorGps", "1.14", "main", old));
        has(old, report("SensorGps", "1.15", "1.14", now));
    }

    @Test
    public void theUserChoosesWhatActuatorMeans() {
        has(
                Map.of("position", true, "thrust_and_torque", false, "direct_actuator", false),
                command("OffboardControlMode", "1.14", "1.15", Map.of("position", true)));
        assertNull(command("OffboardControlMode", "1.14", "1.15", Map.of("actuator", true)));
        assertNull(command("OffboardControlMode", "1.17", "1.14", Map.of("direct_actuator", true)));
        Translation chosen =
                withRule("OffboardControlMode", "1.14", "1.15", true, "{field: thrust_and_torque, rename: actuator}");
        has(
                Map.of("thrust_and_torque", true, "direct_actuator", false),
                Samples.convert(chosen, Map.of("actuator", true)));
    }

    @Test
    public void renamedAlarmsAndFlagsStaySet() {
        Map<String, Object> old = Map.of("primary_geofence_breached", true, "local_position_accuracy_low", true);
        Map<String, Object> now = Map.of("geofence_breached", true, "position_accuracy_low", true);
        has(now, report("FailsafeFlags", "1.14", "1.17", old));
        has(old, report("FailsafeFlags", "main", "1.14", now));
        has(
                Map.of("cs_gnss_pos", true, "cs_gnss_vel", true, "cs_gnss_yaw", true),
                report("EstimatorStatusFlags", "1.15", "1.16", Map.of("cs_gps", true, "cs_gps_yaw", true)));
        has(
                Map.of("cs_gps", true, "cs_gps_yaw", true),
                report("EstimatorStatusFlags", "1.16", "1.15", Map.of("cs_gnss_pos", true, "cs_gnss_yaw", true)));
    }

    @Test
    public void anOlderGlobalPositionIsValidAndAnInvalidOneDoesNotPassForIt() {
        has(
                Map.of("lat", 47.0, "lat_lon_valid", true, "alt_valid", true),
                report("VehicleGlobalPosition", "1.15", "1.16", Map.of("lat", 47)));
        has(
                Map.of("lat", 47.0),
                report("VehicleGlobalPosition", "1.16", "1.15", Map.of("lat", 47, "lat_lon_valid", true)));
        assertNull(report("VehicleGlobalPosition", "1.16", "1.15", Map.of("lat", 47)));
        has(Map.of("lat", 47.0), command("VehicleGlobalPosition", "1.16", "1.15", Map.of("lat", 47)));
    }

    @Test
    public void theHeightLimitSplitsAndInfinityStays() {
        has(
                Map.of(
                        "hagl_max_z",
                        8f,
                        "hagl_max_xy",
                        8f,
                        "vxy_max",
                        Float.POSITIVE_INFINITY,
                        "dist_bottom",
                        2f,
                        "dist_bottom_valid",
                        true),
                report(
                        "VehicleLocalPosition",
                        "1.15",
                        "1.16",
                        Map.of("hagl_max", 8, "vxy_max", "inf", "dist_bottom", 2, "dist_bottom_valid", true)));
        has(
                Map.of("hagl_max", 8f, "vxy_max", Float.POSITIVE_INFINITY),
                report(
                        "VehicleLocalPosition",
                        "1.17",
                        "1.15",
                        Map.of("hagl_max_z", 8, "hagl_max_xy", 5, "vxy_max", "inf")));
        assertTrue(translation("VehicleLocalPosition", "1.16", "1.17", false).isUnchanged());
    }

    @Test
    public void anglesAreNeverReadAsTheQuaternion() {
        Map<String, Object> attitude = Map.of("q_d", List.of(1f, 0f, 0f, 0f), "thrust_body", List.of(0f, 0f, -0.5f));
        Map<String, Object> withAngles = new HashMap<>(attitude);
        withAngles.put("roll_body", 0.3);
        has(attitude, command("VehicleAttitudeSetpoint", "1.15", "1.16", withAngles));
        assertNull(command("VehicleAttitudeSetpoint", "1.15", "1.16", Map.of("roll_body", 0.3)));
        assertNull(command("VehicleAttitudeSetpoint", "1.15", "1.17", Map.of("q_d", List.of(NAN, NAN, NAN, NAN))));
        assertTrue(translation("VehicleAttitudeSetpoint", "1.16", "1.15", true)
                .problems()
                .get(0)
                .startsWith("roll_body has no source"));
    }

    @Test
    public void airspeedIsValidFromASensor() {
        has(
                Map.of(
                        "airspeed_source",
                        2,
                        "calibraded_airspeed_synth_m_s",
                        NAN,
                        "calibrated_ground_minus_wind_m_s",
                        9f),
                report(
                        "AirspeedValidated",
                        "1.16",
                        "1.17",
                        Map.of("selected_airspeed_index", 2, "calibrated_ground_minus_wind_m_s", 9)));
        for (int source = -1; source <= 4; source++) {
            has(
                    Map.of(
                            "selected_airspeed_index",
                            source,
                            "airspeed_sensor_measurement_valid",
                            source >= 1 && source <= 3,
                            "true_ground_minus_wind_m_s",
                            NAN),
                    report("AirspeedValidated", "1.17", "1.16", Map.of("airspeed_source", source)));
        }
    }

    @Test
    public void newFieldsGetTheValueThatMeansTheOldBehaviour() {
        has(Map.of("valid_registrations_mask", 0xffffffffL), report("ArmingCheckRequest", "1.16", "1.17", Map.of()));
        has(Map.of("disable_auto_set_home", false), command("ConfigOverrides", "1.17", "main", Map.of()));
        Map<String, Object> triplet =
                report("PositionSetpointTriplet", "1.17", "main", Map.of("current", Map.of("lat", 47)));
        has(Map.of("course", NAN, "lat", 47.0), (Map<?, ?>) triplet.get("current"));
        triplet = report(
                "PositionSetpointTriplet",
                "1.14",
                "1.15",
                Map.of("current", Map.of("yaw", 1, "yaw_valid", true), "next", Map.of("yaw", 1)));
        has(Map.of("yaw", 1f), (Map<?, ?>) triplet.get("current"));
        has(Map.of("yaw", NAN), (Map<?, ?>) triplet.get("next"));
        has(Map.of("num_events", 2), command("ArmingCheckReply", "1.15", "1.17", Map.of("num_events", 2)));
    }

    @Test
    public void newServosAreDisarmed() {
        List<Float> eight = Collections.nCopies(8, 0.5f);
        List<Float> fifteen = Stream.concat(eight.stream(), Collections.nCopies(7, NAN).stream())
                .toList();
        has(Map.of("control", fifteen), command("ActuatorServos", "1.17", "main", Map.of("control", eight)));
        has(Map.of("control", eight), command("ActuatorServos", "main", "1.17", Map.of("control", fifteen)));
        assertNull(command("ActuatorServos", "main", "1.17", Map.of("control", Collections.nCopies(15, 0.5f))));
    }

    @Test
    public void noFailureIsClaimedUnlessTheUserSaysSo() {
        assertEquals(
                List.of("failure_detector_status has no source: 0 would claim that there is no failure"),
                translation("VehicleStatus", "main", "1.17", false).problems());
        Translation chosen =
                withRule("VehicleStatus", "main", "1.17", false, "{field: failure_detector_status, default: 0}");
        has(
                Map.of("nav_state", 14, "latest_disarming_reason", 8),
                Samples.convert(chosen, Map.of("nav_state", 14, "latest_disarming_reason", 8)));
    }

    @Test
    public void theAuxiliaryPositionCrossesTypes() {
        Layout old = layout("1.17", "VehicleGlobalPosition");
        Layout now = layout("main", "AuxGlobalPosition");
        Map<String, Object> position = Map.of("lat", 47.5, "alt", 400f, "eph", 2f, "lat_lon_reset_counter", 3);
        has(position, Samples.convert(table.get(old, now, true), position));
        has(Map.of("id", 1), Samples.convert(table.get(old, now, true), position));
        has(position, Samples.convert(table.get(now, old, true), position));
    }

    /** A 1.17 firmware sends 6 once it has landed, whatever its constants say; {@code TranslatedFlightIT} sees that. */
    @Test
    public void disarmingReasonsKeepTheValuesThatEveryFirmwareSends() {
        for (int reason : List.of(6, 7, 8, 13, 14)) {
            Map<String, Object> value = Map.of("latest_disarming_reason", reason, "latest_arming_reason", reason);
            has(value, report("VehicleStatus", "1.17", "main", value));
        }
    }

    @Test
    public void valuesKeepTheirMeaning() {
        has(
                Map.of("jamming_state", 3, "spoofing_state", 3),
                report("SensorGps", "1.16", "1.17", Map.of("jamming_state", 2, "spoofing_state", 2)));
        has(
                Map.of("jamming_state", 2, "spoofing_state", 3),
                report("SensorGps", "1.17", "1.16", Map.of("jamming_state", 2, "spoofing_state", 3)));
        has(Map.of("faults", 1 << 4 | 1), report("BatteryStatus", "1.15", "1.16", Map.of("faults", 1 << 10 | 1)));
        has(Map.of("faults", 1), report("BatteryStatus", "1.16", "1.15", Map.of("faults", 1 << 10 | 1)));
        has(Map.of("flags", 3), report("TransponderReport", "1.17", "main", Map.of("flags", 259)));
        has(Map.of("flags", 3), report("TransponderReport", "main", "1.17", Map.of("flags", 259)));
        has(Map.of("vehicle_type", 1), report("VehicleStatus", SPRING, "1.16", Map.of("vehicle_type", 0)));
        has(Map.of("vehicle_type", 0), report("VehicleStatus", "1.17", SPRING, Map.of("vehicle_type", 1)));
        has(Map.of("arming_state", 1), report("VehicleStatus", "1.14", "1.15", Map.of("arming_state", 3)));
    }

    @Test
    public void layoutsOfOneSizeAreConvertedToo() {
        Map<String, Object> arm = Map.of("command", 400, "source_component", 191, "from_external", true);
        has(arm, command("VehicleCommand", "1.14", "1.15", arm));
        has(arm, command("VehicleCommand", "1.15", "1.14", arm));
        assertNull(command("VehicleCommand", "1.15", "1.14", Map.of("source_component", 1000)));
        Map<String, Object> flags = Map.of("flag_control_attitude_enabled", true, "flag_control_rates_enabled", false);
        has(flags, report("VehicleControlMode", "1.17", "main", flags));
        has(
                Map.of("remaining", 1f, "voltage_v", 16f, "voltage_filtered_v", 16f, "warning", 2),
                report("BatteryStatus", "1.17", "1.15", Map.of("remaining", 1, "voltage_v", 16, "warning", 2)));
    }

    @Test
    public void theApiVersionIsNeverConverted() {
        has(
                Map.of("px4_ros2_api_version", 1),
                command("RegisterExtComponentRequest", "1.17", "main", Map.of("px4_ros2_api_version", 1)));
        has(
                Map.of("px4_ros2_api_version", 2),
                command("RegisterExtComponentRequest", "main", "1.15", Map.of("px4_ros2_api_version", 2)));
    }

    /** Each bridged topic's type, by its name. 1.18 has main's table. */
    private static Map<String, String> topicsOf(String release) throws IOException {
        String text = Files.readString(
                SHARED.contains(release)
                        ? Needs.shared("data/dds_topics/v" + release + ".yaml")
                        : Needs.peer("px4_msgs/dds_topics/" + release.replace("1.18", "main") + ".yaml"));
        Matcher entry =
                Pattern.compile("topic: (\\S+)\\s+type: px4_msgs::msg::(\\w+)").matcher(text.replaceAll("#.*", ""));
        return entry.results()
                .collect(Collectors.toMap(
                        found -> found.group(1), found -> found.group(2), (first, again) -> first, TreeMap::new));
    }

    /** One cell of the manual's table. Each refusal must come from a rule that gives its reason. */
    private static String cell(String firmware, String nodes, Map<String, Set<String>> refusals) throws IOException {
        int[] counts = new int[3];
        Map<String, String> theirs = topicsOf(nodes);
        topicsOf(firmware).forEach((topic, type) -> {
            if (theirs.containsKey(topic)) {
                Layout own = layout(firmware, type);
                Layout other = layout(nodes, theirs.get(topic));
                Translation made =
                        topic.startsWith("/fmu/in/") ? table.get(other, own, true) : table.get(own, other, false);
                counts[made.isUnchanged() ? 0 : made.converts() ? 1 : 2]++;
                made.problems().forEach(problem -> assertTrue(topic + ": " + problem, problem.contains("no source: ")));
                if (!made.converts()) {
                    refusals.computeIfAbsent(topic, name -> new TreeSet<>()).add(firmware + "/" + nodes);
                }
            }
        });
        return firmware.equals(nodes) ? " |" : " " + counts[0] + " / " + counts[1] + " / " + counts[2] + " |";
    }

    @Test
    public void theManualHasTheOutcomeOfEveryPairOfReleases() throws IOException {
        StringBuilder rows = new StringBuilder();
        Map<String, Set<String>> refusals = new TreeMap<>();
        for (String firmware : RELEASES) {
            rows.append("| **" + firmware + "** |");
            for (String nodes : RELEASES) {
                rows.append(cell(firmware, nodes, refusals));
            }
            rows.append('\n');
        }
        String manual = Files.readString(Needs.root().resolve("docs/translation.md"));
        assertTrue(rows.toString() + refusals, manual.contains(rows));
        refusals.forEach((topic, pairs) -> {
            Function<Integer, String> side = index -> pairs.stream()
                    .map(pair -> pair.split("/", -1)[index])
                    .distinct()
                    .sorted()
                    .collect(Collectors.joining(", "));
            String row = "| `" + topic + "` | " + side.apply(0) + " | " + side.apply(1) + " |";
            assertTrue(row, manual.contains(row));
        });
    }
}
