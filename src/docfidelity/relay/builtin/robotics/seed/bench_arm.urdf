<?xml version="1.0"?>
<robot name="bench_arm">
  <!-- Lengths are in metres and angles in radians -->
  <material name="steel"><color rgba="0.62 0.64 0.67 1"/></material>
  <material name="amber"><color rgba="1 0.7 0.1 1"/></material>

  <link name="world"/>
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <mass value="2.4"/>
      <inertia ixx="0.0056" ixy="0" ixz="0" iyy="0.0056" iyz="0" izz="0.0097"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.09" length="0.06"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.09" length="0.06"/></geometry>
    </collision>
  </link>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.045" rpy="0 0 0"/>
      <mass value="0.85"/>
      <inertia ixx="0.0011" ixy="0" ixz="0" iyy="0.0012" iyz="0" izz="9e-4"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.045"/>
      <geometry><mesh filename="package://bench_arm/meshes/turret.stl" scale="0.001 0.001 0.001"/></geometry>
      <material name="amber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.045"/>
      <geometry><mesh filename="package://bench_arm/meshes/turret.stl" scale="0.001 0.001 0.001"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.14" rpy="0 0 0"/>
      <mass value="0.62"/>
      <inertia ixx="0.0042" ixy="0" ixz="0" iyy="0.0041" iyz="0" izz="2.1e-4"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.14"/>
      <geometry><box size="0.04 0.05 0.28"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.14"/>
      <geometry><box size="0.04 0.05 0.28"/></geometry>
    </collision>
  </link>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.11" rpy="0 0 0"/>
      <mass value="0.38"/>
      <inertia ixx="0.0016" ixy="0" ixz="0" iyy="0.0015" iyz="0" izz="7.9e-5"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.11"/>
      <geometry><box size="0.03 0.04 0.22"/></geometry>
      <material name="amber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.11"/>
      <geometry><box size="0.03 0.04 0.22"/></geometry>
    </collision>
  </link>
  <link name="left_finger">
    <visual><geometry><box size="0.01 0.008 0.05"/></geometry></visual>
  </link>
  <link name="right_finger">
    <visual><geometry><box size="0.01 0.008 0.05"/></geometry></visual>
  </link>

  <joint name="mount" type="fixed">
    <parent link="world"/>
    <child link="base"/>
  </joint>
  <joint name="waist" type="continuous">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.06" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.2" friction="0.05"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0.02 0.09" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5708" upper="1.5708" effort="18" velocity="1.6"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 -0.02 0.28" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.35" upper="2.1" effort="9" velocity="2.2"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="forearm"/>
    <child link="left_finger"/>
    <origin xyz="0.005 0 0.245" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.025" effort="30" velocity="0.05"/>
  </joint>
  <joint name="grip_twin" type="prismatic">
    <parent link="forearm"/>
    <child link="right_finger"/>
    <origin xyz="-0.005 0 0.245" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.025" effort="30" velocity="0.05"/>
    <mimic joint="grip" multiplier="1"/>
  </joint>

  <transmission name="shoulder_drive">
    <type>transmission_interface/SimpleTransmission</type>
    <joint name="shoulder"><hardwareInterface>EffortJointInterface</hardwareInterface></joint>
    <actuator name="shoulder_motor"><mechanicalReduction>50</mechanicalReduction></actuator>
  </transmission>
  <transmission name="elbow_drive">
    <type>transmission_interface/SimpleTransmission</type>
    <joint name="elbow"><hardwareInterface>EffortJointInterface</hardwareInterface></joint>
    <actuator name="elbow_motor"><mechanicalReduction>36</mechanicalReduction></actuator>
  </transmission>

  <!-- The rubber pads grip better than the default surface -->
  <gazebo reference="right_finger">
    <mu1>0.9</mu1>
    <mu2>0.9</mu2>
    <selfCollide>true</selfCollide>
  </gazebo>
  <gazebo>
    <plugin name="control" filename="libgazebo_ros_control.so">
      <robotNamespace>/bench_arm</robotNamespace>
      <controlPeriod>0.002</controlPeriod>
    </plugin>
  </gazebo>
  <gazebo reference="left_finger">
    <mu1>0.9</mu1>
    <mu2>0.9</mu2>
  </gazebo>
</robot>
