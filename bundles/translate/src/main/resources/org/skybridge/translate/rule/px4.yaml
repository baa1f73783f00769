# Rules for px4_msgs 1.14 to 1.18 and main. docs/translation.md explains the keys.
#
# A flag for a check or a feature that the sender's release does not have is false, since that firmware never sets it.
# A quantity that it does not measure is NaN. Where a newer firmware still knows a condition but reports it elsewhere,
# no value would be true, and the type is refused.

commands:
  - px4_msgs/ActuatorMotors
  - px4_msgs/ActuatorServos
  - px4_msgs/ArmingCheckReply
  - px4_msgs/AuxGlobalPosition
  - px4_msgs/ConfigOverrides
  - px4_msgs/DifferentialDriveSetpoint
  - px4_msgs/DistanceSensor
  - px4_msgs/FixedWingLateralSetpoint
  - px4_msgs/FixedWingLongitudinalSetpoint
  - px4_msgs/GotoSetpoint
  - px4_msgs/LandingGear
  - px4_msgs/LateralControlConfiguration
  - px4_msgs/LongitudinalControlConfiguration
  - px4_msgs/ManualControlSetpoint
  - px4_msgs/MessageFormatRequest
  - px4_msgs/ModeCompleted
  - px4_msgs/ObstacleDistance
  - px4_msgs/OffboardControlMode
  - px4_msgs/OnboardComputerStatus
  - px4_msgs/RegisterExtComponentRequest
  - px4_msgs/RoverAttitudeSetpoint
  - px4_msgs/RoverPositionSetpoint
  - px4_msgs/RoverRateSetpoint
  - px4_msgs/RoverSpeedSetpoint
  - px4_msgs/RoverSteeringSetpoint
  - px4_msgs/RoverThrottleSetpoint
  - px4_msgs/SensorOpticalFlow
  - px4_msgs/SetpointConfig
  - px4_msgs/TelemetryStatus
  - px4_msgs/TrajectorySetpoint
  - px4_msgs/UnregisterExtComponent
  - px4_msgs/VehicleAttitudeSetpoint
  - px4_msgs/VehicleCommand
  - px4_msgs/VehicleControlMode
  - px4_msgs/VehicleGlobalPosition
  - px4_msgs/VehicleOdometry
  - px4_msgs/VehicleRatesSetpoint
  - px4_msgs/VehicleThrustSetpoint
  - px4_msgs/VehicleTorqueSetpoint
  - px4_msgs/VehicleTrajectoryBezier
  - px4_msgs/VehicleTrajectoryWaypoint

px4_msgs/ActuatorServos:
  # NaN is disarmed, while 0 drives a servo to its middle. A firmware with 8 has no others to drive.
  - { field: control, default: nan, constants: NUM_CONTROLS }
  - { field: control, drop: true, refuse_unless: [0, nan] }

px4_msgs/AirspeedValidated:
  - { field: airspeed_source, rename: selected_airspeed_index }
  - { field: airspeed_sensor_measurement_valid, copy: airspeed_source, values: { 1: true, 2: true, 3: true, else: false } }
  - { field: airspeed_derivative_filtered, scale: 1, from: "airspeed_derivative_filtered [m/s/s]", to: "airspeed_derivative_filtered [m/s^2]" }
  - field: [calibraded_airspeed_synth_m_s, true_ground_minus_wind_m_s, airspeed_derivative_filtered, throttle_filtered, pitch_filtered]
    default: nan

px4_msgs/ArmingCheckReply:
  - { field: mode_req_global_position_relaxed, default: false }
  - { field: mode_req_global_position_relaxed, drop: true, refuse_if: true }

px4_msgs/ArmingCheckRequest:
  # A mode takes a clear bit to mean that it has been unregistered.
  - { field: valid_registrations_mask, default: 0xffffffff }

px4_msgs/AuxGlobalPosition:
  - { replaces: px4_msgs/VehicleGlobalPosition, topic: aux_global_position }
  # The older topic has one source, to which PX4 gives the id 1. Its estimator reads only the fields that both types have.
  - { field: id, default: 1 }
  - { field: source, default: 0 }
  - { field: [alt_ellipsoid, terrain_alt], default: nan }
  - { field: [delta_alt, alt_reset_counter, terrain_alt_valid, dead_reckoning], default: 0 }
  - { field: [id, source, alt_ellipsoid, delta_alt, alt_reset_counter, terrain_alt, terrain_alt_valid, dead_reckoning], drop: true }

px4_msgs/BatteryStatus:
  # Bit 10 was a second bit for a battery that is too hot, and now says that it failed to arm.
  - { field: faults, bits: { 10: 4 }, from: BATTERY_WARNING_OVER_TEMPERATURE, to: FAULT_FAILED_TO_ARM }
  - { field: faults, bits: { 10: clear }, from: FAULT_FAILED_TO_ARM, to: BATTERY_WARNING_OVER_TEMPERATURE }
  - { constants: [BATTERY_*, MAX_INSTANCES] }
  - { field: temperature, scale: 1, from: "temperature [°C]", to: "temperature [degC]" }
  - { field: voltage_filtered_v, copy: voltage_v }
  - { field: current_filtered_a, copy: current_a }
  - { field: [serial_number, custom_faults, mode, average_time_to_full], default: 0 }
  - field: [average_power, available_energy, design_capacity, internal_resistance_estimate, ocv_estimate, ocv_estimate_filtered,
            volt_based_soc_estimate, voltage_prediction, prediction_error, estimation_covariance_norm]
    default: nan

px4_msgs/ConfigOverrides:
  - { field: disable_auto_set_home, default: false }
  - { field: disable_auto_set_home, drop: true, refuse_if: true }

px4_msgs/DistanceSensor:
  # 0 is unknown. An older firmware would use the reading of a sensor that is disabled, which is 2.
  - { field: mode, default: 0 }
  - { field: mode, drop: true, refuse_if: 2 }

px4_msgs/EstimatorStatusFlags:
  - { field: cs_gnss_pos, rename: cs_gps }
  - { field: cs_gnss_yaw, rename: cs_gps_yaw }
  - { field: cs_gnss_yaw_fault, rename: cs_gps_yaw_fault }
  - { field: cs_gnss_vel, copy: cs_gps }
  - field: [cs_rng_terrain, cs_opt_flow_terrain, cs_valid_fake_pos, cs_constant_pos, cs_baro_fault, cs_gnss_fault, cs_yaw_manual,
            cs_gnss_hgt_fault, cs_in_transition, cs_heading_observable, fs_bad_acc_bias]
    default: false
  - field: [innovation_fault_status_changes, reject_hor_vel, reject_ver_vel, reject_hor_pos, reject_ver_pos, reject_yaw, reject_airspeed,
            reject_sideslip, reject_hagl, reject_optflow_x, reject_optflow_y]
    refuse: false would claim that no measurement is rejected

px4_msgs/FailsafeFlags:
  - { field: geofence_breached, rename: primary_geofence_breached }
  - { field: position_accuracy_low, rename: local_position_accuracy_low }
  # An older firmware has only the strict requirement.
  - { field: global_position_invalid_relaxed, copy: global_position_invalid }
  - { field: mode_req_global_position_relaxed, default: 0 }
  - field: [navigator_failure, fd_alt_loss, parachute_unhealthy, remote_id_unhealthy, traffic_avoidance_unhealthy, gnss_lost]
    default: false

px4_msgs/GimbalDeviceAttitudeStatus:
  - { field: [delta_yaw, delta_yaw_velocity], default: nan }
  - { field: gimbal_device_id, default: 0 }

px4_msgs/HomePosition:
  - { field: [roll, pitch], default: nan }
  - { field: valid_attitude, copy: roll, values: { nan: false, else: true } }
  - { field: valid_attitude, default: false }

px4_msgs/InputRc:
  # These are the values for invalid.
  - { field: rc_frame_rate, default: 0 }
  - { field: link_snr, default: -1 }

px4_msgs/ManualControlSetpoint:
  - { field: buttons, default: 0 }
  - { field: buttons, drop: true, refuse_unless: 0 }

px4_msgs/OffboardControlMode:
  # 'actuator' stood for either of the two newer flags, and only the node's author knows which.
  - { field: [actuator, thrust_and_torque, direct_actuator], default: false }
  - { field: [actuator, thrust_and_torque, direct_actuator], drop: true, refuse_if: true }

px4_msgs/PositionSetpoint:
  - { field: yaw, only_if: yaw_valid, to: no yaw_valid }
  - { field: yaw_valid, copy: yaw, values: { nan: false, else: true } }
  # A course of 0 is north.
  - { field: [course, yawspeed, alt_acceptance_radius, loiter_minor_radius, loiter_orientation], default: nan }
  - { field: [yawspeed_valid, disable_weather_vane], default: false }
  # A circle.
  - { field: loiter_pattern, default: 0 }

px4_msgs/RegisterExtComponentReply:
  - { field: not_user_selectable, default: false }

px4_msgs/RegisterExtComponentRequest:
  # px4_ros2_api_version passes as it is, so that the firmware itself judges the mode.
  - { constants: LATEST_PX4_ROS2_API_VERSION }
  - { field: [not_user_selectable, request_offboard_setpoints], default: false }
  - { field: [not_user_selectable, request_offboard_setpoints], drop: true, refuse_if: true }

px4_msgs/SensorGps:
  - { field: latitude_deg, rename: lat, scale: 1e-7 }
  - { field: longitude_deg, rename: lon, scale: 1e-7 }
  - { field: altitude_msl_m, rename: alt, scale: 1e-3 }
  - { field: altitude_ellipsoid_m, rename: alt_ellipsoid, scale: 1e-3 }
  # 2 was an alarm, and now says that the receiver has overcome the attack. 3 is an alarm in both.
  - { field: jamming_state, values: { 2: 3 }, from: JAMMING_STATE_WARNING, to: JAMMING_STATE_MITIGATED }
  - { field: spoofing_state, values: { 2: 3 }, from: SPOOFING_STATE_INDICATED, to: SPOOFING_STATE_MITIGATED }
  - { constants: [JAMMING_STATE_*, SPOOFING_STATE_*], from: JAMMING_STATE_WARNING, to: JAMMING_STATE_MITIGATED }
  - { constants: [JAMMING_STATE_*, SPOOFING_STATE_*], from: JAMMING_STATE_MITIGATED, to: JAMMING_STATE_WARNING }
  - { field: [rtcm_crc_failed, rtcm_msg_used, authentication_state, system_error], default: 0 }
  - { field: [antenna_offset_x, antenna_offset_y, antenna_offset_z], default: nan }

px4_msgs/TelemetryStatus:
  - { field: [heartbeat_component_obstacle_avoidance, avoidance_system_healthy, heartbeat_type_flarm], default: false }
  - { field: [heartbeat_component_obstacle_avoidance, avoidance_system_healthy, heartbeat_type_flarm], drop: true }

px4_msgs/TransponderReport:
  # 256 asked for the report to be sent on, and now says that the barometric altitude is valid.
  - { field: flags, bits: { 8: clear }, from: PX4_ADSB_FLAGS_RETRANSLATE, to: PX4_ADSB_FLAGS_BARO_VALID }
  - { field: flags, bits: { 8: clear }, from: PX4_ADSB_FLAGS_BARO_VALID, to: PX4_ADSB_FLAGS_RETRANSLATE }
  - { constants: PX4_ADSB_FLAGS_BARO_VALID }

px4_msgs/VehicleAttitudeSetpoint:
  # A node that gives only angles has no setpoint for a firmware that reads only the quaternion.
  - { field: q_d, refuse_if: [0, nan], from: roll_body, to: no roll_body }
  - { field: [roll_body, pitch_body, yaw_body], drop: true }
  - { field: [roll_body, pitch_body, yaw_body], refuse: "up to 1.15, a fixed-wing vehicle flies by these angles and not by q_d" }
  - { field: [reset_integral, fw_control_yaw_wheel], default: false }
  # The newer firmware resets its integrals by itself, and steers the wheel through another topic.
  - { field: reset_integral, drop: true }
  - { field: fw_control_yaw_wheel, drop: true, refuse_if: true }

px4_msgs/VehicleControlMode:
  - { field: flag_control_allocation_enabled, copy: flag_control_rates_enabled, only: reports }
  - { field: [flag_control_acceleration_enabled, flag_control_termination_enabled], refuse: false would claim that it is off }
  - { field: source_id, default: 0, only: reports }

px4_msgs/VehicleGlobalPosition:
  # Up to 1.15 the firmware publishes a position only while it is valid, and nodes rely on that.
  - { field: [lat_lon_valid, alt_valid], default: true }
  - { field: lat_lon_valid, refuse_if: false, to: no lat_lon_valid, only: reports }
  - { field: [delta_terrain, terrain_reset_counter], default: 0 }
  - { field: [lat_lon_valid, alt_valid, delta_terrain, terrain_reset_counter], drop: true }

px4_msgs/VehicleLocalPosition:
  # The limits need no map: older comments say 0 for no limit, but the firmware sent infinity then too.
  - { field: hagl_max_z, rename: hagl_max }
  - { field: hagl_max_xy, copy: hagl_max }
  - { field: [heading_var, unaided_heading, tilt_var, dist_bottom_var], default: nan }
  - { field: [delta_dist_bottom, dist_bottom_reset_counter], default: 0 }

px4_msgs/VehicleStatus:
  # The reasons for arming and disarming need no map. Every release sends 6 for landed, 7 for idle and 8 for the kill
  # switch, from the list of its events; only the constants up to 1.17 said otherwise.
  - { constants: ARM_DISARM_REASON_*, from: ARM_DISARM_REASON_AUTO_DISARM_LAND=7 }
  - { constants: ARM_DISARM_REASON_*, to: ARM_DISARM_REASON_AUTO_DISARM_LAND=7 }
  # 1.14 has five states for a vehicle that is not armed.
  - { field: arming_state, values: { 2: 2, else: 1 }, from: ARMING_STATE_STANDBY, to: ARMING_STATE_DISARMED }
  - { constants: ARMING_STATE_*, from: ARMING_STATE_STANDBY }
  - { constants: ARMING_STATE_*, to: ARMING_STATE_STANDBY }
  - { constants: [NAVIGATION_STATE_UNUSED*, NAVIGATION_STATE_FREE*, NAVIGATION_STATE_MAX, VEHICLE_TYPE_UN*] }
  # Main counted from 0 between March and June 2025.
  - { field: vehicle_type, values: { 0: 1, 1: 2, 2: 3, else: 0 }, from: VEHICLE_TYPE_ROTARY_WING=0, to: VEHICLE_TYPE_ROTARY_WING=1 }
  - { field: vehicle_type, values: { 1: 0, 2: 1, 3: 2, else: refuse }, from: VEHICLE_TYPE_ROTARY_WING=1, to: VEHICLE_TYPE_ROTARY_WING=0 }
  - { constants: VEHICLE_TYPE_*, from: VEHICLE_TYPE_ROTARY_WING=0, to: VEHICLE_TYPE_ROTARY_WING=1 }
  - { constants: VEHICLE_TYPE_*, from: VEHICLE_TYPE_ROTARY_WING=1, to: VEHICLE_TYPE_ROTARY_WING=0 }
  # 1.14 has no external modes, so its modes are always these. A user cannot choose descend or termination.
  - { field: valid_nav_states_mask, default: 0x7ef43f }
  - { field: can_set_nav_states_mask, default: 0x7ec43f }
  - { field: [executor_in_charge, failsafe_defer_state], default: 0 }
  - { field: nav_state_display, copy: nav_state }
  - { field: accepts_offboard_setpoints, copy: nav_state, values: { 14: true, else: false } }
  - { field: [avoidance_system_required, avoidance_system_valid, traffic_avoidance_system_present], default: false }
  - { field: failure_detector_status, refuse: 0 would claim that there is no failure }
