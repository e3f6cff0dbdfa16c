"""`SkillExplorer`: its settings, scene, tour and widget class."""
