package faultline;

import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.impl.Installer;
import org.eclipse.aether.impl.LocalRepositoryProvider;
import org.eclipse.aether.installation.InstallRequest;
import org.eclipse.aether.installation.InstallResult;
import org.eclipse.aether.installation.InstallationException;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.LocalRepositoryManager;
import org.eclipse.aether.repository.NoLocalRepositoryManagerException;
import org.eclipse.sisu.Priority;

/** Remembers what the project installs, and sends what a commit installs to the cell's own folder. */
@Named("default")
@Singleton
@Priority(100)
final class InstallHook implements Installer {
  @Inject private List<Installer> installers;
  @Inject private LocalRepositoryProvider localRepositories;
  @Inject private Step step;

  @Override
  public InstallResult install(RepositorySystemSession session, InstallRequest request) throws InstallationException {
    Installer maven = Requests.next(installers, InstallHook.class);
    if (!Step.BUILDS_COMMIT) {
      request.getArtifacts().forEach(step::addInstalled);
      return maven.install(session, request);
    }
    try {
      LocalRepositoryManager built = localRepositories.newLocalRepositoryManager(session, new LocalRepository(Folders.BUILT, "simple"));
      return maven.install(new DefaultRepositorySystemSession(session).setLocalRepositoryManager(built), request);
    } catch (NoLocalRepositoryManagerException e) {
      throw new InstallationException("cannot install into " + Folders.BUILT, e);
    }
  }
}
