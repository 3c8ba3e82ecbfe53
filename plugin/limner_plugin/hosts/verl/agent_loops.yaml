# For actor_rollout_ref.rollout.agent.agent_loop_config_path.
- name: limner_episode
  _target_: limner_plugin.hosts.verl.episodes.EpisodeLoop
